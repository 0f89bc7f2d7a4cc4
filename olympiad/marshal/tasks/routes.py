"""The function that handles each request about tasks."""

from olympiad.marshal.tasks import receive, survey
from olympiad.marshal.tasks.model.requests import ListHeldBack, Push, SurveyShare

ROUTES = [
    SurveyShare.handled_by(survey.survey),
    ListHeldBack.handled_by(lambda _: survey.held_back()),
    Push.handled_by(receive.receive_push),
]
