from django.urls import include, path

from planning.features import modules_named

urlpatterns = [path("", include(urls)) for urls in modules_named("urls")]
