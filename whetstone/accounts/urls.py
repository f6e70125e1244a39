from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from whetstone.accounts import views
from whetstone.accounts.forms import SignInForm

urlpatterns = [
    path("", views.account, name="account"),
    path("login/", LoginView.as_view(template_name="accounts/login.html", form_class=SignInForm), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("link/<str:secret>/", views.sign_in_link, name="sign-in-link"),
    path("tokens/", views.create_token, name="create-token"),
    path("tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
