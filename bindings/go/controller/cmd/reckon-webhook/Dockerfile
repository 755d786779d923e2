# `make webhook` puts this file and the static program into dist/webhook, which is the build's context.
FROM scratch
COPY reckon-webhook /reckon-webhook
USER 65532:65532
ENTRYPOINT ["/reckon-webhook"]
