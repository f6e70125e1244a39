from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from search.inference import remote_encoder


class Encoders(APIView):
    @extend_schema(responses={200: {"type": "array", "items": {"type": "string"}}})
    def get(self, request: Request) -> Response:
        """The embedding server's models. A collection's owner may set its `encoder` to any of them."""
        return Response(remote_encoder.offered())
