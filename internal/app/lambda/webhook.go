package lambda

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitea"
	"github.com/lensgate/lensgate/internal/forge/github"
)

// serveWebhook checks a delivery and queues it. A forge waits a few seconds, and does not try again.
func (inv *invocation) serveWebhook(ctx context.Context, payload []byte) events.LambdaFunctionURLResponse {
	status, text := inv.receive(ctx, payload)
	inv.log.Info("webhook", "status", status, "outcome", text)
	if status >= http.StatusInternalServerError {
		inv.writeMetrics(map[string]float64{"Errors": 1})
		text = "the event could not be queued; deliver it again"
	}
	headers := map[string]string{"Content-Type": "text/plain; charset=utf-8"}
	return events.LambdaFunctionURLResponse{StatusCode: status, Body: text + "\n", Headers: headers}
}

func (inv *invocation) receive(ctx context.Context, payload []byte) (status int, text string) {
	var request events.LambdaFunctionURLRequest
	err := json.Unmarshal(payload, &request)
	body, header := []byte(request.Body), http.Header{}
	if request.IsBase64Encoded && err == nil {
		body, err = base64.StdEncoding.DecodeString(request.Body)
	}
	for name, value := range request.Headers {
		header.Set(name, value)
	}
	from := senderOf(header)
	if err != nil || !from.isValid(body, inv.env.Get(from.secret)) {
		return http.StatusUnauthorized, "the signature is missing or wrong; the webhook's secret must be " + from.secret
	}
	if form, ok := strings.CutPrefix(string(body), "payload="); ok { // a repository webhook's default
		form, _ = url.QueryUnescape(form)
		body = []byte(form)
	}

	name := from.event
	event, err := from.parse(name, body)
	switch {
	case name == "ping":
		return http.StatusOK, "pong"
	case errors.Is(err, github.ErrOtherEvent), errors.Is(err, gitea.ErrOtherEvent), event.Kind == forge.Requested:
		return http.StatusOK, "nothing to do for this kind of event"
	case err != nil:
		return from.refuse(http.StatusBadRequest, err)
	case event.Ignored != "":
		return http.StatusOK, "nothing to do: " + event.Ignored
	}
	// Each forge's secret vouches only for its own repositories, whatever name a payload gives.
	if from.kind == app.GitHub && strings.Contains(event.Repository, ":") {
		return from.refuse(http.StatusForbidden, github.CheckName(event.Repository))
	}
	event.Repository = from.kind.Qualify(event.Repository)
	if err := inv.checkRepository(event.Repository); err != nil {
		return from.refuse(http.StatusForbidden, err)
	}
	if event.Pull != nil {
		event.Pull.Body = "" // the worker reads it afresh, and a message must stay small
	}
	// The job is named by what is signed, so a replay under another delivery id is the same job.
	if event.Rerun { // but two presses of the button can have one payload
		name += header.Get("X-GitHub-Delivery")
	}
	job := fmt.Sprintf("%.12x", sha256.Sum256(append([]byte(from.kind.Qualify(name)), body...)))
	if err := inv.enqueue(ctx, message{Job: job, Event: &event}); err != nil {
		return http.StatusServiceUnavailable, err.Error()
	}
	return http.StatusAccepted, "queued as " + job
}
