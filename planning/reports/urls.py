from django.urls import path

from planning.reports.pages import overview, report, year

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("relatorios/", report.reports, name="reports"),
    path("relatorios/ano/", year.year, name="year"),
    path("relatorios/ano/lancamentos/", year.year_rows, name="year_rows"),
    path("relatorios/imposto-de-renda/", year.income_tax, name="income_tax"),
    path("relatorios/teto/<path:id>/", year.revenue_ceiling, name="revenue_ceiling"),
]
