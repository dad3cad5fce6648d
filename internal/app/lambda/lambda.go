// Package lambda runs lensgate on AWS Lambda. One handler takes a function URL's
// webhooks, the queue's messages and direct invocations. It keeps nothing from one
// invocation to the next.
package lambda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/events"
	runtime "github.com/aws/aws-lambda-go/lambda"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/store"
)

// Main serves invocations until the process is ended.
func Main() int {
	if os.Getenv("AWS_LAMBDA_RUNTIME_API") == "" {
		_, _ = fmt.Fprintln(os.Stderr, "This is lensgate's Lambda function, "+
			"which needs Lambda or its runtime interface emulator; see docs/lambda.md.")
		return app.ExitRefused
	}
	runtime.Start(func(ctx context.Context, payload json.RawMessage) (any, error) {
		return handle(ctx, payload, os.Environ(), filepath.Join(os.TempDir(), "lensgate-work"), os.Stdout)
	})
	return app.ExitPass
}

// invocation is all that one invocation knows.
type invocation struct {
	env     app.Env
	scratch string
	out     io.Writer
	log     *slog.Logger
	store   store.Store // nil for a webhook

	deadline time.Time // for publishing; zero if there is none
	// limitedFor is how much was left, when the last job ended, of a rate limit that it met.
	limitedFor time.Duration
}

func handle(ctx context.Context, payload []byte, env app.Env, scratch string, out io.Writer) (answer any, err error) {
	// Before as well as after: an invocation that timed out leaves its files behind.
	_ = os.RemoveAll(scratch)
	defer func() { _ = os.RemoveAll(scratch) }()
	inv := &invocation{env: slices.Clone(env), scratch: scratch, out: out, log: slog.New(slog.NewJSONHandler(out, nil))}
	if deadline, ok := ctx.Deadline(); ok {
		inv.deadline = deadline.Add(-time.Second) // The last second is kept for returning the answer.
	}

	var shape struct {
		RequestContext json.RawMessage
		Records        []events.SQSMessage
	}
	// A payload that is neither a webhook nor the queue's is a direct request, and is checked as one.
	_ = json.NewDecoder(bytes.NewReader(payload)).Decode(&shape)
	if err := inv.loadSecrets(ctx); err != nil {
		return nil, err
	}
	if shape.RequestContext != nil {
		return inv.serveWebhook(ctx, payload), nil
	}
	where := inv.env.Get("LENSGATE_STORE")
	if where == "" {
		return nil, errors.New("LENSGATE_STORE is not set; set it to s3://BUCKET/PREFIX")
	}
	inv.store, err = store.Open(ctx, where, inv.env.Get)
	if err != nil {
		return nil, err
	}
	if shape.Records != nil {
		return inv.processMessages(ctx, shape.Records), nil
	}
	return inv.serveDirect(ctx, payload)
}

// checkRepository applies the allow-list, which is globs such as "acme/*" or "gitlab:acme/**".
// A glob is for one forge only, since a stranger may own the same name on another.
func (inv *invocation) checkRepository(repository string) error {
	kind, name, err := app.SplitRepository(repository)
	if err != nil {
		return err
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }
	patterns := strings.FieldsFunc(strings.ToLower(inv.env.Get("LENSGATE_REPOSITORIES")), isSeparator)
	allows := func(pattern string) bool {
		pattern, forThisForge := strings.CutPrefix(pattern, kind.Qualify(""))
		ok, _ := doublestar.Match(pattern, strings.ToLower(name)) // a malformed one allows nothing
		return ok && forThisForge
	}
	if len(patterns) > 0 && !slices.ContainsFunc(patterns, allows) {
		return fmt.Errorf("%s is not served here; add it to LENSGATE_REPOSITORIES", repository)
	}
	return nil
}
