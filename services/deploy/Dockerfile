# Build from the top of the repository:
#   docker build --file services/deploy/Dockerfile --tag plyground .
FROM python:3.11-slim

# A new volume at /data, where the app keeps its games, takes this folder's owner.
RUN useradd --uid 10001 --home-dir /tmp --no-create-home --no-log-init plyground \
    && install -d -o plyground -m 700 /data \
    && python -m venv /opt/plyground
ENV PATH=/opt/plyground/bin:$PATH

WORKDIR /src
COPY LICENSE README.md constraints.txt pyproject.toml ./
COPY framework framework
COPY plugins plugins
COPY protos protos
COPY services/plyground_api services/plyground_api
COPY services/plyground_services services/plyground_services
ARG EXTRAS=fast,web,metrics
RUN pip install --no-cache-dir --constraint constraints.txt ".[$EXTRAS]"

# The machine code is kept beside the engines' source, under the name of this kind of processor.
# On another kind it is passed over, and the engines are compiled again when the server starts.
RUN for board in connect4 checkers othello gomoku $(echo "$EXTRAS" | grep -o chess); do \
        python -c "import plyground as p; p.Registry.load().prepare_solvers(p.load_board('$board'))" \
        || exit 1; \
    done

COPY --chown=plyground services/deploy/healthcheck.py /opt/healthcheck.py

# Your own players come last, so that a change to one of them repeats none of the slow steps.
COPY services/deploy/players /players
WORKDIR /players
RUN pip install --no-cache-dir --requirement requirements.txt $(find . -maxdepth 1 -name '*.whl') \
    && pip check \
    && chmod -R a+rX .

# A number lets Kubernetes see that this is not root. Only /tmp needs to be writable.
USER 10001
ENV HOME=/tmp \
    PLYGROUND_HOST=0.0.0.0 \
    PLYGROUND_PORT=50051 \
    PLYGROUND_HTTP_PORT=8080
EXPOSE 50051 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=10m CMD ["python", "/opt/healthcheck.py"]
# No shell stands before the server, so SIGTERM reaches it.
ENTRYPOINT ["plyground"]
CMD ["serve"]
