from django.contrib.auth.views import LogoutView
from django.urls import path

from whetstone.accounts import oidc_views, views

urlpatterns = [
    path("", views.account, name="account"),
    path("login/", views.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("link/<str:secret>/", views.sign_in_link, name="sign-in-link"),
    path("tokens/", views.create_token, name="create-token"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
    path("export/", views.export, name="export-account"),
    path("erase/", views.erase, name="erase-account"),
    # django-allauth looks these two up by name.
    path("oidc/<slug:provider_id>/login/", oidc_views.start_sign_in, name="openid_connect_login"),
    path("oidc/<slug:provider_id>/login/callback/", oidc_views.callback, name="openid_connect_callback"),
    path("oidc/disconnect/", oidc_views.disconnect, name="disconnect-sign-on"),
]
