"""The chance that a template helps someone, with its 90% interval.

Each person but the author counts once, by the mean of their uses and their review. With a uniform prior, the chance
then has a beta distribution.
"""

from collections import defaultdict
from statistics import fmean

from django.db import transaction
from django.db.models import Avg

from feedback.models import Template
from feedback.stats import Beta


@transaction.atomic
def measure(template_id: int) -> None:
    if not (template := Template.objects.select_for_update(no_key=True).filter(pk=template_id).first()):
        return
    said = defaultdict(list)
    scored = template.uses.filter(private=False).exclude(outcome=None)
    for user, mean in scored.values_list("user").annotate(mean=Avg("outcome")):
        said[user].append(mean)
    for user, stars in template.reviews.filter(hidden=False).values_list("user", "stars"):
        said[user].append((stars - 1) / 4)
    votes = [fmean(each) for user, each in said.items() if user != template.author_id]
    estimate = Beta().update(sum(votes), len(votes))
    template.people, template.benefit = len(votes), estimate.mean
    template.low, template.high = (round(estimate.quantile(share), 4) for share in (0.05, 0.95))
    template.save(update_fields=["people", "benefit", "low", "high"])
