package lambda

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/forge/hosted"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

// A request is a direct invocation's event.
type request struct {
	Repository  string `json:"repository,omitempty"`
	PullRequest int    `json:"pull_request,omitempty"`
	Base        string `json:"base,omitempty"`
	Head        string `json:"head,omitempty"`
	Patch       string `json:"patch,omitempty"` // its text, or its place under patches/ in the store

	Lenses   []string `json:"lenses,omitempty"`
	Profile  string   `json:"profile,omitempty"`
	Files    []string `json:"files,omitempty"`
	Fresh    bool     `json:"fresh,omitempty"`
	DryRun   bool     `json:"dry_run,omitempty"`
	Comments *bool    `json:"comments,omitempty"` // in place of the deployment's setting
	Async    bool     `json:"async,omitempty"`
	Status   string   `json:"status,omitempty"` // a job to ask about
}

// An answer is a direct invocation's result. Findings are left to the report, so
// that it stays far under Lambda's limit.
type answer struct {
	Status   string         `json:"status"` // running, done or refused
	Job      string         `json:"job"`
	Error    string         `json:"error,omitempty"`
	ID       string         `json:"id,omitempty"`
	Verdict  report.Verdict `json:"verdict,omitempty"`
	Gate     report.Gate    `json:"gate,omitzero"`
	Warnings []string       `json:"warnings,omitempty"` // such as what did not reach the forge
	Usage    *report.Usage  `json:"usage,omitempty"`
	Plan     *report.Plan   `json:"plan,omitempty"`
	Location string         `json:"location,omitempty"`
	URL      string         `json:"url,omitempty"`
}

const (
	linkLife      = time.Hour
	requestFields = "repository, pull_request, base, head, patch, " +
		"lenses, profile, files, fresh, dry_run, comments, async, status"
)

var jobID = regexp.MustCompile(`^[a-z0-9-]{8,40}$`)

func requestKey(job string) string { return "jobs/" + job + "/request.json" }
func answerKey(job string) string  { return "jobs/" + job + "/answer.json" }

// serveDirect serves a direct invocation: it reviews, queues a review, or says how far a queued one has come.
func (inv *invocation) serveDirect(ctx context.Context, payload []byte) (answer, error) {
	req, err := inv.parseRequest(payload)
	if err != nil {
		return answer{}, err
	}
	if req.Status != "" {
		return inv.jobStatus(ctx, req.Status)
	}
	m := message{Job: journal.NewID()}
	if !req.Async && !req.DryRun {
		var end func()
		m.Job, end = inv.joinOrStartJob(ctx, req)
		defer end()
	}
	running := answer{Status: "running", Job: m.Job}
	if req.Async {
		if err := inv.putJSON(ctx, requestKey(m.Job), req); err != nil {
			return answer{}, err
		}
		return running, inv.enqueue(ctx, m)
	}
	result, err := inv.advanceJob(ctx, m, req)
	if err != nil || result.Paused {
		return running, err
	}
	return inv.withLink(ctx, inv.newAnswer(m.Job, result)), result.Refusal
}

func (inv *invocation) parseRequest(payload []byte) (req request, err error) {
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&req)
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) && mistyped.Field != "" {
		return req, fmt.Errorf("%s: want %s, not %s", mistyped.Field, mistyped.Type, mistyped.Value)
	}
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), "json: ")
		return req, fmt.Errorf("%.200s; the event is an object with some of %s", cause, requestFields)
	}

	switch {
	case countTrue(req.PullRequest != 0, req.Base != "" || req.Head != "", req.Patch != "", req.Status != "") != 1:
		return req, errors.New("give exactly one of pull_request, base and head, patch, and status")
	case req.PullRequest < 0:
		return req, errors.New("pull_request: want a pull request's number")
	case (req.Base == "") != (req.Head == ""):
		return req, errors.New("base and head: give both")
	case req.Status != "" && !jobID.MatchString(req.Status):
		return req, errors.New("status: want the job of an earlier answer")
	case req.Lenses != nil && len(req.Lenses) == 0:
		return req, errors.New("lenses: the list may not be empty; leave it out for the configured ones")
	}
	needsRepository := req.Patch == "" && req.Status == ""
	if req.Repository != "" || needsRepository {
		if err := inv.checkRepository(req.Repository); err != nil {
			return req, fmt.Errorf("repository: %w", err)
		}
	}
	for i, file := range req.Files {
		req.Files[i] = path.Clean(file)
		if file == "" || !fs.ValidPath(req.Files[i]) {
			return req, fmt.Errorf("files: %.200q is not a path from the repository's root", file)
		}
	}
	_, err = inv.patchKey(req)
	return req, err
}

func countTrue(conditions ...bool) (n int) {
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}

// patchKey returns "" for a patch that is inline. Every patch has a line break,
// and no location does.
func (inv *invocation) patchKey(req request) (string, error) {
	if req.Patch == "" || strings.Contains(req.Patch, "\n") {
		return "", nil
	}
	key := strings.TrimPrefix(req.Patch, strings.TrimSuffix(inv.store.Locate(""), "/")+"/")
	if !strings.HasPrefix(key, "patches/") || !fs.ValidPath(key) {
		return "", fmt.Errorf("patch: want a patch's text, or a location under %s", inv.store.Locate("patches/"))
	}
	return key, nil
}

func (inv *invocation) readPatch(ctx context.Context, req request) (string, error) {
	key, err := inv.patchKey(req)
	if key == "" {
		return req.Patch, err
	}
	data, err := inv.store.Get(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("patch: %w", err)
	}
	if err != nil {
		return "", fmt.Errorf("patch: %w", store.ReadFailed(err))
	}
	return string(data), nil
}

func (inv *invocation) newAnswer(job string, result hosted.Result) answer {
	const most = 50
	a := answer{Status: "done", Job: job, Gate: result.Gate, Warnings: result.Warnings[:min(len(result.Warnings), most)]}
	for _, list := range []*[]string{&a.Gate.Reasons, &a.Gate.Notes} {
		n := len(*list) - most
		if n > 0 {
			*list = append((*list)[:most:most], fmt.Sprintf("%d more are in the report", n))
		}
	}
	for _, list := range []*[]report.Cause{&a.Gate.Causes, &a.Gate.Released} {
		*list = (*list)[:min(len(*list), most)]
	}
	r := result.Report
	switch {
	case result.Refusal != nil:
		a.Status = "refused"
		a.Error = result.Refusal.Error()
	case r != nil && r.DryRun:
		const mostListedFiles = 5000
		a.Plan = &r.Plan
		if len(r.Files) > mostListedFiles {
			for i := range r.Plan.Batches {
				r.Plan.Batches[i].Files = []string{}
			}
		}
	case r != nil:
		a.ID = r.ID
		a.Verdict = r.Verdict
		a.Usage = &r.Usage
		a.Location = inv.store.Locate(journal.ReportKey(r.ID))
	}
	return a
}

func (inv *invocation) withLink(ctx context.Context, a answer) answer {
	if bucket, ok := inv.store.(*store.S3); ok && a.ID != "" {
		a.URL, _ = bucket.Link(ctx, journal.ReportKey(a.ID), linkLife) // Without a link, the answer still has the location.
	}
	return a
}

func (inv *invocation) jobStatus(ctx context.Context, job string) (answer, error) {
	var a answer
	err := inv.getJSON(ctx, answerKey(job), &a)
	if errors.Is(err, fs.ErrNotExist) {
		a = answer{Status: "running", Job: job}
		err = inv.getJSON(ctx, requestKey(job), &request{})
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("status: no job %s was queued, or it is too old to be kept", job)
	}
	return inv.withLink(ctx, a), err
}

func (inv *invocation) putJSON(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return inv.store.Put(ctx, key, data)
}

func (inv *invocation) getJSON(ctx context.Context, key string, into any) error {
	data, err := inv.store.Get(ctx, key)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
