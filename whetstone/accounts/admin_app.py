from django.contrib.admin.apps import SimpleAdminConfig


class Admin(SimpleAdminConfig):
    """It discovers nothing, so that no library's models come into the admin site unexamined."""

    default_site = "whetstone.accounts.admin_site.Site"
