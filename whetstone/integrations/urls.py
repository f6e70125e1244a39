from django.urls import path, re_path

from whetstone.integrations import api, pages
from whetstone.integrations.chat import views as chat
from whetstone.integrations.mcp.views import Endpoint

urlpatterns = [
    path("v1/models", chat.Models.as_view()),
    path("v1/models/<str:model>", chat.OneModel.as_view()),
    path("v1/chat/completions", chat.Completions.as_view()),
    re_path("^v1/", chat.NoSuchRoute.as_view()),
    re_path("^mcp/?$", Endpoint.as_view()),
    path("api/v1/encoders/", api.Encoders.as_view()),
    path("opensearch.xml", pages.description, name="opensearch"),
    path("find/", pages.find, name="find"),
    path("connect/", pages.connect, name="connect"),
]
