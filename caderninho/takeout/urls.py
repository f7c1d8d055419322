from django.urls import path

from caderninho.takeout import pages

urlpatterns = [
    path("dados/", pages.your_data, name="your_data"),
    path("dados/tudo/", pages.everything, name="export_everything"),
    path("exportar/<slug:name>/", pages.export, name="export"),
]
