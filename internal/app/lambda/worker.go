package lambda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/report"
)

const (
	messageVersion = 1
	// attempts is how often a message is worked on. The queue must deliver it at
	// least once more before its dead-letter queue takes it, for giving up.
	attempts = 3
	// mostContinuations bounds a chain of invocations, since the deployment turns Lambda's own loop detection off.
	mostContinuations = 40
	// longestDelay bounds the wait for a rate limit, which GitHub resets each hour.
	longestDelay = 61 * time.Minute
)

// A message is one job on the queue. Without Event, its request is in the store.
type message struct {
	Version      int          `json:"version"`
	Job          string       `json:"job"`
	Continuation int          `json:"continuation,omitempty"`
	Event        *forge.Event `json:"event,omitempty"`

	giveUp string // if set, the job is only to be ended as failed, for this reason
}

func (inv *invocation) processMessages(ctx context.Context, records []events.SQSMessage) events.SQSEventResponse {
	response := events.SQSEventResponse{BatchItemFailures: []events.SQSBatchItemFailure{}}
	for _, record := range records {
		received, _ := strconv.Atoi(record.Attributes["ApproximateReceiveCount"])
		if err := inv.processMessage(ctx, record.Body, received); err != nil {
			inv.log.Error("the message failed", "message", record.MessageId, "received", received,
				"error", fmt.Sprintf("%.500v", err))
			inv.writeMetrics(map[string]float64{"Errors": 1})
			backoff := time.Duration(min(max(received, 1), 20)) * 30 * time.Second
			inv.retrySoon(ctx, record.ReceiptHandle, max(backoff, min(inv.limitedFor, longestDelay)))
			failure := events.SQSBatchItemFailure{ItemIdentifier: record.MessageId}
			response.BatchItemFailures = append(response.BatchItemFailures, failure)
		}
	}
	return response
}

func (inv *invocation) processMessage(ctx context.Context, body string, received int) error {
	inv.limitedFor = 0
	var m message
	if json.Unmarshal([]byte(body), &m) != nil || m.Version != messageVersion || !jobID.MatchString(m.Job) {
		return errors.New("it is not a message that this lensgate reads")
	}
	// Giving up fetches nothing, so it gets past whatever ended the earlier attempts, even running out of memory.
	if received > attempts {
		m.giveUp = fmt.Sprintf("lensgate gave up after %d attempts; the function's log has job %s", attempts, m.Job)
	}
	var req request
	if m.Event == nil {
		if err := inv.getJSON(ctx, requestKey(m.Job), &req); err != nil {
			return err
		}
	}
	result, err := inv.advanceJob(ctx, m, req)
	switch {
	case err != nil || result.Paused:
		return err
	case result.Retryable && (m.giveUp == "" || m.Event != nil):
		return fmt.Errorf("the forge or the store failed: %w", errors.Join(result.Refusal, errors.New(result.Headline())))
	case (result.Unposted || inv.limitedFor > 0) && received < attempts:
		// Never on the last attempt: giving up would fail a review that went well.
		return errors.New("not all of the result reached the forge")
	case m.Event == nil:
		return inv.putJSON(ctx, answerKey(m.Job), inv.newAnswer(m.Job, result))
	}
	return nil
}

// advanceJob does as much of a job as this invocation has time for, and queues the rest.
func (inv *invocation) advanceJob(ctx context.Context, m message, req request) (hosted.Result, error) {
	started, work := time.Now(), ctx
	resume := &app.Resume{Job: m.Job}
	if deadline, ok := ctx.Deadline(); ok {
		// Calls stop starting with a third of the time left, and are cut off with
		// just enough left to record that.
		left := time.Until(deadline)
		var cancel context.CancelFunc
		work, cancel = context.WithDeadlineCause(ctx, deadline.Add(-min(left/6, time.Minute)), app.ErrPaused)
		defer cancel()
		if m.Continuation < mostContinuations && inv.env.Get("LENSGATE_QUEUE_URL") != "" {
			resume.Until = deadline.Add(-left / 3)
		}
	}
	result := inv.serve(work, m, req, resume)
	inv.logJob(m, req, result, time.Since(started))
	if !result.Paused {
		return result, nil
	}
	if m.Event == nil && m.Continuation == 0 {
		if err := inv.putJSON(ctx, requestKey(m.Job), req); err != nil {
			return result, err
		}
	}
	m.Continuation++
	return result, inv.enqueue(ctx, m)
}

// logJob logs names and numbers only: never code, a finding or a model's words.
func (inv *invocation) logJob(m message, req request, result hosted.Result, took time.Duration) {
	if m.Event != nil {
		req.Repository, req.PullRequest = m.Event.Repository, m.Event.Number
	}
	log := inv.log.With(
		"job", m.Job, "repository", req.Repository, "pull_request", req.PullRequest, "continuation", m.Continuation,
		"paused", result.Paused, "refused", result.Refusal != nil, "decision", result.Gate.Decision,
		"warnings", len(result.Warnings),
	)
	values := map[string]float64{
		"Seconds": took.Seconds(), "Continuations": oneIf(result.Paused), "Refusals": oneIf(result.Refusal != nil),
	}
	r := result.Report
	if r != nil && !r.DryRun {
		log = log.With("review", r.ID, "verdict", r.Verdict, "files", len(r.Files),
			"calls", r.Usage.Calls, "cost_usd", r.Usage.CostUSD)
		if r.CostUnknown() {
			log = log.With("cost_unknown", true)
		}
		values["Results"] = 1
		values["Holds"] = oneIf(result.Gate.Decision == report.Hold)
		values["FailedReviews"] = oneIf(r.Verdict == report.Failed)
	}
	log.Info("job")
	inv.writeMetrics(values)
}

func oneIf(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}

// writeMetrics writes one line in CloudWatch's embedded metric format.
func (inv *invocation) writeMetrics(values map[string]float64) {
	line, names := map[string]any{"Service": "lensgate"}, []map[string]string{}
	for name, value := range values {
		line[name] = value
		names = append(names, map[string]string{"Name": name})
	}
	line["_aws"] = map[string]any{"Timestamp": time.Now().UnixMilli(), "CloudWatchMetrics": []any{
		map[string]any{"Namespace": "lensgate", "Dimensions": [][]string{{"Service"}}, "Metrics": names},
	}}
	_ = json.NewEncoder(inv.out).Encode(line)
}
