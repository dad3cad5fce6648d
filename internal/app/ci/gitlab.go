package ci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/gitlab"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/report"
)

const (
	onlyJobToken = "This job has only CI_JOB_TOKEN, so its exit code is the whole gate. " +
		"A token with the scope api and the role Developer, in the variable GITLAB_TOKEN, " +
		"adds the status, threads and the summary, /lensgate commands, and a memory of earlier runs."
	noStatus = "GITLAB_TOKEN may not set a status in this pipeline, " +
		"so this run neither knows earlier blockers nor records its own. " +
		"It needs the scope api and the role Developer, and for a protected branch the right to merge into it."
	tokenRefused  = "GitLab refused GITLAB_TOKEN. It may have expired, or lack the scope api or a role in this project."
	afterACommand = "A comment starts no pipeline: after a /lensgate command, retry this job."
	afterASkip    = "Marking a draft ready starts no pipeline, nor does a label or /lensgate review: " +
		"after any of those, retry this job."
)

// GitLab is the [System] of GitLab CI.
func GitLab(ctx context.Context, env app.Env) (*Job, error) {
	if env.Get("GITLAB_CI") != "true" {
		return nil, nil
	}
	started, err := gitlab.ReadJob(env.Get)
	if err != nil {
		return nil, err
	}
	token := gitlab.Token{Secret: strings.TrimSpace(env.Get("GITLAB_TOKEN"))}
	gitUser := "oauth2"
	if token.Secret == "" || token.Secret == env.Get("CI_JOB_TOKEN") {
		token = gitlab.Token{Secret: env.Get("CI_JOB_TOKEN"), OfJob: true}
		gitUser = "gitlab-ci-token"
	}
	client, err := gitlab.New(cmp.Or(env.Get("GITLAB_SERVER_URL"), started.Server), token, started.Event.Repository)
	if err != nil {
		return nil, err
	}
	client.Pipeline = &started.Pipeline
	authorities := env.Get("CI_SERVER_TLS_CA_FILE")
	if authorities != "" {
		certificates, _ := os.ReadFile(authorities) // If this fails, only the system's are trusted.
		client.Trust(certificates)
	}
	pull := started.Event.Pull
	if pull != nil {
		pull.Draft = pull.Draft && client.CanHoldADraft()
	}
	job := &Job{
		Name: "GitLab CI", Event: started.Event, Forge: client,
		Checkout: env.Get("CI_PROJECT_DIR"), DetailsURL: env.Get("CI_JOB_URL"),
		CloneURL: client.CloneURL(), CloneToken: gitUser + ":" + token.Secret, Retried: true,
	}
	job.Event.Repository = app.GitLab.Qualify(job.Event.Repository)
	var requestErr error
	if !token.OfJob && job.Event.Kind == forge.Proposed {
		job.Event.Comment, requestErr = waitingReviewRequest(ctx, client, job.Event)
	}
	job.Finish = func(result *hosted.Result, log io.Writer) error {
		switch {
		case token.OfJob && result.Gate.Decision != "":
			_, _ = fmt.Fprintln(log, onlyJobToken)
		case errors.Is(requestErr, forge.ErrForbidden):
			_, _ = fmt.Fprintln(log, tokenRefused)
			requestErr = nil
		case client.StatusWasDenied():
			_, _ = fmt.Fprintln(log, noStatus)
		case result.Skipped:
			_, _ = fmt.Fprintln(log, afterASkip)
		case result.Gate.Decision == report.Hold && job.Event.Number > 0:
			_, _ = fmt.Fprintln(log, afterACommand)
		}
		request := job.Event.Comment
		if request != nil && result.Report != nil {
			// The reaction keeps each retry from reviewing again, so it is added even with comments off.
			_ = client.React(context.WithoutCancel(ctx), job.Event.Number, request.Ref(), forge.Done)
		}
		if requestErr != nil {
			_, _ = fmt.Fprintf(log, "warning: a /lensgate review, if there is one, is left to the next retry (%v)\n", requestErr)
		}
		return writeGitLabReports(job.Checkout, result)
	}
	return job, nil
}

// waitingReviewRequest returns a writer's "/lensgate review" of this head that no run has answered, or nil.
// Elsewhere that comment starts a run of its own. Here a retry has to stand for that run.
func waitingReviewRequest(ctx context.Context, client forge.Forge, event forge.Event) (*forge.Comment, error) {
	remarks, err := client.Comments(ctx, event.Number)
	if err != nil {
		return nil, err
	}
	for _, remark := range slices.Backward(remarks) {
		comment := remark.Comment(0)
		asks := slices.ContainsFunc(comment.Commands, func(c forge.Command) bool { return c.Verb == "review" })
		if !asks || comment.Edited || comment.Acknowledged {
			continue
		}
		pull, pullErr := client.Pull(ctx, event.Number)
		allowed, memberErr := client.CanWrite(ctx, comment.Author)
		err := errors.Join(pullErr, memberErr)
		if err != nil || pull.HeadRepoPushed.After(comment.At) {
			return nil, err
		}
		if allowed {
			return &comment, nil
		}
	}
	return nil, nil
}
