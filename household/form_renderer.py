from django.forms.renderers import TemplatesSetting


class WorkspaceRenderer(TemplatesSetting):
    """Renders forms with the workspace's own field template."""
