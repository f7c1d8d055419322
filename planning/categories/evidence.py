"""What an AI classifier may see of a row."""

from hashlib import sha256

from pydantic_core import to_json

from planning.matching.rows import Row


def evidence_of(row: Row) -> dict[str, str]:
    """Words only. Digits are left out, since banks write amounts and documents into descriptions."""
    texts = {
        "description": row.source.description,
        "description_raw": row.details.get("description_raw", ""),
        "counterparty": row.party_name,
        "merchant": row.merchant.get("name", ""),
        "merchant_business_name": row.merchant.get("business_name", ""),
        "merchant_category": row.merchant.get("category", ""),
        "operation_info": row.details.get("operation_type_additional_info", ""),
        "reason": row.details.get("payment", {}).get("reason", ""),
    }
    evidence = {
        name: " ".join(word for word in text.split() if not any(map(str.isdigit, word))) for name, text in texts.items()
    }
    evidence |= {
        "direction": row.source.direction,
        "operation_type": row.details.get("operation_type", ""),
        "payment_method": row.details.get("payment", {}).get("payment_method", ""),
        "cnae": row.merchant.get("cnae", ""),
        "mcc": str(row.card.get("payee_mcc", "")),
    }
    return {name: text for name, text in evidence.items() if text}


def evidence_hash(row: Row) -> str:
    return sha256(to_json(evidence_of(row))).hexdigest()[:32]
