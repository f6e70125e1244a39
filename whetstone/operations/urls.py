from django.urls import path

from whetstone.operations import views

urlpatterns = [path("metrics", views.metrics, name="metrics")]
