from household.operations.callers import OPERATOR
from planning.alerts.checks import watch
from planning.alerts.delivery import deliver
from planning.alerts.inbox import get_alerts
from planning.alerts.models import Delivery


def work():
    """What the cluster would do in a minute, if every task came twice."""
    watch(), watch()
    for key in [*Delivery.objects.values_list("id", flat=True)] * 2:
        deliver(key)


def titles(*events):
    work()
    return [alert.title for alert in reversed(get_alerts(OPERATOR).alerts) if alert.event in events]
