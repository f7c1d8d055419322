from django import template

from household.templatetags.workspace import tone

register = template.Library()

# The palette's nearest to the colour that people know each bank by.
_BANKS_BY_TONE = {
    "red": ("bradesco", "santander"),
    "orange": ("itaú", "inter"),
    "amber": ("banco do brasil", "xp"),
    "green": ("picpay", "sicredi", "stone"),
    "sky": ("caixa", "mercado pago", "neon"),
    "blue": ("btg", "safra", "banrisul"),
    "violet": ("nubank",),
    "gray": ("c6",),
}


@register.filter
def bank_tone(name: str) -> str:
    words = f" {name.lower()} "
    known = (colour for colour, banks in _BANKS_BY_TONE.items() if any(f" {bank} " in words for bank in banks))
    return f"tone-{colour}" if (colour := next(known, None)) else tone(name)
