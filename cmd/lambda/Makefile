# sam build runs one target for each function of template.yaml, from the root of the repository.
.PHONY: build-Webhook build-Worker
build-Webhook build-Worker:
	scripts/build-lambda "$(ARTIFACTS_DIR)"
