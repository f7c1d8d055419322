from django.urls import path

from planning.review import pages

urlpatterns = [
    path("lancamentos/revisao/", pages.review, name="review"),
    path("lancamentos/revisao/responder/", pages.review_answer, name="review_answer"),
    path("fechar-o-mes/", pages.month_end, name="month_end"),
    path("fechar-o-mes/<str:month>/", pages.month_close, name="month_close"),
]
