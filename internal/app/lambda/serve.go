package lambda

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/review/objects"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

func refused(err error, retryable bool) hosted.Result {
	return hosted.Result{Refusal: err, Retryable: retryable, Gate: app.Unreviewed(err.Error())}
}

// serve works on a webhook's event, or else on the request.
func (inv *invocation) serve(ctx context.Context, m message, req request, resume *app.Resume) hosted.Result {
	host, settingsErr := inv.newHost(req, resume)
	event := forge.Event{Kind: forge.Requested, Repository: req.Repository, Number: req.PullRequest}
	switch {
	case m.Event != nil:
		event = *m.Event
	case settingsErr != nil && req.PullRequest == 0:
		return refused(settingsErr, false)
	case m.giveUp != "" && req.PullRequest == 0:
		return refused(errors.New(m.giveUp), false)
	case req.Patch != "":
		return inv.servePatch(ctx, host, req)
	}
	if req.Comments != nil {
		host.Comments = *req.Comments
	}
	if err := inv.checkRepository(event.Repository); err != nil {
		return refused(err, false)
	}

	conn, err := inv.connect(ctx, event.Repository)
	if err != nil {
		return refused(err, errors.As(err, new(tokenFailure)))
	}
	host.Forge, host.Statuses = conn.client, conn.secondStatus
	if limited, ok := conn.client.(interface{ LimitedFor() time.Duration }); ok {
		defer func() { inv.limitedFor = limited.LimitedFor() }()
	}
	if settingsErr != nil {
		return host.Refuse(ctx, event, settingsErr)
	}
	dir := filepath.Join(inv.scratch, journal.NewID())
	remote := objects.Open(dir, conn.cloneURL, conn.token, conn.client)
	defer func() {
		remote.Close()
		_ = os.RemoveAll(dir)
	}()
	host.Objects = remote
	if m.giveUp != "" {
		return host.GiveUp(ctx, event, m.giveUp)
	}
	if req.Head != "" {
		event.Kind, event.Branch = forge.Compared, req.Head
		event.Before, err = remote.Resolve(ctx, req.Base)
		if err != nil {
			return refused(fmt.Errorf("base: %w", err), false)
		}
		event.Head, err = remote.Resolve(ctx, req.Head)
		if err != nil {
			return refused(fmt.Errorf("head: %w", err), false)
		}
	}
	return host.Serve(ctx, event)
}

// newHost returns a host even with an error, so that the error can be published.
func (inv *invocation) newHost(req request, resume *app.Resume) (*hosted.Host, error) {
	h := &hosted.Host{
		Store: inv.store, Env: inv.env, Log: func(pipeline.Event) {}, // Progress is not logged, since it can quote code.
		CheckName: cmp.Or(inv.env.Get("LENSGATE_CHECK_NAME"), "lensgate"),
		Spend:     &spend.Accounts{Store: inv.store}, Resume: resume, Deadline: inv.deadline,
		Choices: app.Choices{Lenses: req.Lenses, Profile: req.Profile, Fresh: req.Fresh}, Paths: req.Files, DryRun: req.DryRun,
	}
	caps := &h.Spend.Caps
	for name, limit := range map[string]**float64{
		"LENSGATE_MAX_SPEND": &h.Choices.MaxSpend, "LENSGATE_DAILY_CAP": &caps.Daily, "LENSGATE_MONTHLY_CAP": &caps.Monthly,
		"LENSGATE_REPOSITORY_DAILY_CAP": &caps.RepositoryDaily, "LENSGATE_REPOSITORY_MONTHLY_CAP": &caps.RepositoryMonthly,
	} {
		value := inv.env.Get(name)
		if value == "" {
			continue
		}
		var err error
		*limit, err = config.Dollars(value)
		if err != nil {
			return h, fmt.Errorf("%s: %w", name, err)
		}
	}
	comments := inv.env.Get("LENSGATE_COMMENTS")
	if comments != "" {
		var err error
		h.Comments, err = config.Flag(comments)
		if err != nil {
			return h, fmt.Errorf("LENSGATE_COMMENTS: %w", err)
		}
	}
	location := inv.env.Get("LENSGATE_SHARED_CONFIG")
	if location != "" {
		h.Shared = func(ctx context.Context) (config.File, error) {
			fetch, err := hosted.Shared(location, func(repository string) (app.Client, error) {
				conn, err := inv.connect(ctx, repository)
				return conn.client, err
			})
			if err != nil {
				return config.File{}, fmt.Errorf("LENSGATE_SHARED_CONFIG: %w", err)
			}
			return fetch(ctx)
		}
	}
	return h, nil
}

// servePatch reviews a patch, which has no repository's config and gets no check.
func (inv *invocation) servePatch(ctx context.Context, h *hosted.Host, req request) hosted.Result {
	patch, err := inv.readPatch(ctx, req)
	if err != nil {
		return refused(err, store.IsFailure(err))
	}
	var shared config.File
	if h.Shared != nil {
		shared, err = h.Shared(ctx)
		if err != nil {
			return refused(err, true)
		}
	}
	settings, err := config.Load(shared)
	if err != nil {
		return refused(err, false)
	}
	repository := cmp.Or(req.Repository, "patches")
	name := fmt.Sprintf("patch %x", sha256.Sum256([]byte(patch)))
	e := &app.Engine{
		Config: settings, Env: inv.env, Journal: journal.Open(inv.store, repository, name), Spend: h.Spend, Resume: h.Resume,
		Change: report.Change{Repository: repository}, DefaultMode: gate.Separate, Untrusted: true,
		Commands: gate.Ways{Review: "invoke it again with no lenses, profile or files"},
	}
	job := app.Job{Target: app.Patch("patch", bytes.NewReader([]byte(patch)), nil), Choices: h.Choices, Paths: h.Paths}
	r, err := reviewOrPlan(ctx, e, job, req.DryRun)
	switch {
	case errors.Is(err, app.ErrPaused), err != nil && h.Resume.PausedBy(context.Cause(ctx)):
		return hosted.Result{Paused: true}
	case errors.Is(err, app.ErrNothing):
		return refused(errors.New("patch: it changes no file, or none of those in files"), false)
	case err != nil:
		return refused(err, store.IsFailure(err))
	}
	page, err := app.HTML(ctx, r, job.Target)
	if err == nil && !r.DryRun {
		_ = inv.store.Put(ctx, journal.PageKey(r.ID), page) // The page is only a copy of the stored report.
	}
	return hosted.Result{Report: r, Gate: r.Gate}
}

func reviewOrPlan(ctx context.Context, e *app.Engine, job app.Job, dryRun bool) (*report.Report, error) {
	if !dryRun {
		return e.Review(ctx, job)
	}
	plan, err := e.Plan(ctx, job)
	if plan == nil {
		return nil, err
	}
	return plan.Report(), err
}
