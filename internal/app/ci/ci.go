// Package ci is what every CI job shares, whatever its forge: it gives a host the change's objects
// and a store, and has it serve the job's event. A [System] says what one CI system provides.
package ci

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/review/git"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// A System reads the environment of one CI system. It returns nil, and no error, in any other.
type System func(ctx context.Context, env app.Env) (*Job, error)

// Systems lists them in the order in which they are asked. Gitea's runners set GitHub's variables too.
var Systems = []System{
	GitLab,
	Gitea,
	GitHub,
}

// A Job is one run of a CI system.
type Job struct {
	Name  string // of the system, for the log
	Event forge.Event
	Forge forge.Forge

	// CloneURL is made from the forge's address, never from a payload. CloneToken is sent only
	// there, and is "USER:PASSWORD" if the forge minds the user's name.
	CloneURL, CloneToken string
	// Checkout may hold a clone, however shallow, which saves fetching. It is not changed.
	Checkout   string
	DetailsURL string
	// Secretless is set if a job for a fork gets no secrets.
	Secretless bool
	// Retried is set if a comment starts no job.
	Retried bool

	// Scratch is a folder outside the checkout, or "" for the system's.
	Scratch string
	// Carrier, if set, moves the store between runs in place of [NewCarrier].
	Carrier func(store.Store) hosted.Carrier
	// Finish, if set, hands the result to the CI system. It cannot change the decision.
	Finish func(result *hosted.Result, log io.Writer) error
}

// Serve has a host serve the job's event. bucket names a store that lasts, or is "". If the
// settings had a fault, the forge is told of that instead, so that nothing is left waiting.
func (j *Job) Serve(ctx context.Context, host *hosted.Host, bucket string, fault error) hosted.Result {
	host.Forge, host.DetailsURL, host.Secretless = j.Forge, j.DetailsURL, j.Secretless
	host.NeedsManualRetry = j.Retried
	switch {
	case j.Event.Ignored != "" && fault != nil:
		return NotStarted(fault)
	case j.Event.Ignored != "":
		return host.Serve(ctx, j.Event)
	case fault != nil:
		return host.Refuse(ctx, j.Event, fault)
	}
	result, err := j.review(ctx, host, bucket)
	if err != nil {
		return host.Refuse(ctx, j.Event, err)
	}
	return result
}

// review gives the host its objects and its store. An error means that it was not started.
func (j *Job) review(ctx context.Context, host *hosted.Host, bucket string) (hosted.Result, error) {
	if j.Scratch != "" {
		if err := os.MkdirAll(j.Scratch, 0o777); err != nil {
			return hosted.Result{}, err
		}
	}
	scratch, err := os.MkdirTemp(j.Scratch, "lensgate-run-")
	if err != nil {
		return hosted.Result{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	remote, err := git.OpenRemote(ctx, j.Checkout, filepath.Join(scratch, "git"), j.CloneURL, j.CloneToken, host.Env)
	if err != nil {
		return hosted.Result{}, err
	}
	defer remote.Close()
	host.Objects = remote

	if bucket != "" {
		host.Store, err = store.Open(ctx, bucket, host.Env.Get)
		if err != nil {
			return hosted.Result{}, err
		}
		host.Spend = &spend.Accounts{Store: host.Store}
		return host.Serve(ctx, j.Event), nil
	}
	host.Store = store.Disk(filepath.Join(scratch, "store"))
	host.Carrier = NewCarrier(host.Store, host.Env, host.Log)
	if j.Carrier != nil {
		host.Carrier = j.Carrier(host.Store)
	}
	return host.Serve(ctx, j.Event), nil
}

// NotStarted is the result of a job that could not so much as tell its forge.
func NotStarted(err error) hosted.Result {
	gate := report.Gate{Decision: report.Hold, Reasons: []string{err.Error()}}
	return hosted.Result{Title: "the job could not start", Refusal: err, Gate: gate}
}

// ExitCode returns the exit code of a job with some result.
func ExitCode(result *hosted.Result) int {
	switch {
	case result.Gate.Decision == "":
		return app.ExitPass
	case result.Refusal != nil && result.Gate.Decision == report.Hold:
		return app.ExitRefused
	}
	return app.ExitCode(result.Gate)
}
