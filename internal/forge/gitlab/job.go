package gitlab

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
)

// A Job is what a job of GitLab CI is told of itself.
type Job struct {
	Server   string
	Event    forge.Event
	Pipeline Pipeline
}

// ReadJob reads the variables that GitLab predefines.
func ReadJob(getenv func(string) string) (Job, error) {
	v := &variables{get: getenv}
	job := Job{Server: cmp.Or(getenv("CI_API_V4_URL"), getenv("CI_SERVER_URL"))}
	if job.Server == "" { // The default would send the token to gitlab.com.
		v.missing("CI_SERVER_URL", "GitLab's address")
	}
	job.Pipeline = Pipeline{
		Project: getenv("CI_PROJECT_ID"), Commit: v.commit("CI_COMMIT_SHA"), ID: int64(v.number("CI_PIPELINE_ID")),
	}
	if getenv("CI_MERGE_REQUEST_IID") != "" {
		job.Event = v.mergeRequest(job.Pipeline.Commit)
	} else {
		job.Event = v.branch(job.Pipeline.Commit)
	}
	// A fork's pipeline runs in the fork, and its merge request is the parent's.
	job.Event.Repository = cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_PATH"), getenv("CI_PROJECT_PATH"))
	job.Event.DefaultBranch = getenv("CI_DEFAULT_BRANCH")
	return job, v.err
}

// variables reads a job's variables, and keeps the error of the first one that is not as GitLab sets it.
type variables struct {
	get func(string) string
	err error
}

func (v *variables) missing(name, what string) {
	v.err = cmp.Or(v.err, fmt.Errorf("%s is not %s; outside a real pipeline, name the change with --range", name, what))
}

func (v *variables) commit(name string) string {
	if !forge.IsCommit(v.get(name)) {
		v.missing(name, "a commit's id")
	}
	return v.get(name)
}

func (v *variables) number(name string) int {
	n, err := strconv.Atoi(v.get(name))
	if err != nil || n <= 0 {
		v.missing(name, "a number")
	}
	return n
}

// mergeRequest also describes the merge request, for a job whose token may not read it.
func (v *variables) mergeRequest(commit string) forge.Event {
	const prefix = "CI_MERGE_REQUEST_"
	get := func(name string) string { return v.get(prefix + name) }
	pull := &forge.Pull{
		Number: v.number(prefix + "IID"), Title: get("TITLE"), Body: get("DESCRIPTION"), Draft: get("DRAFT") == "true",
		Labels: strings.FieldsFunc(get("LABELS"), func(r rune) bool { return r == ',' }),
		Fork:   get("SOURCE_PROJECT_ID") != get("PROJECT_ID"),
		Head:   commit, Branch: get("SOURCE_BRANCH_NAME"), Base: get("TARGET_BRANCH_NAME"),
		BaseTip: forge.CommitOrNone(get("TARGET_BRANCH_SHA")), HeadRepoPushed: time.Now(),
	}
	if pull.Base == "" {
		v.missing(prefix+"TARGET_BRANCH_NAME", "a branch")
	}
	e := forge.Event{Kind: forge.Proposed, Number: pull.Number, Pull: pull, Head: commit}
	switch get("EVENT_TYPE") {
	case "merged_result": // the pipeline's own commit is a test merge, which nobody wrote
		pull.Head = v.commit(prefix + "SOURCE_BRANCH_SHA")
		e.Head = pull.Head
	case "merge_train": // the pipeline's commit is what will land, on top of the cars ahead
		pull.Head = v.commit(prefix + "SOURCE_BRANCH_SHA")
		pull.BaseTip = ""
		e.Kind = forge.Queued
		e.Branch = pull.Base
		e.Before = v.commit(prefix + "TARGET_BRANCH_SHA")
	}
	return e
}

func (v *variables) branch(commit string) forge.Event {
	e := forge.Event{Kind: forge.Pushed, Branch: v.get("CI_COMMIT_BRANCH"), Head: commit}
	switch {
	case v.get("CI_COMMIT_TAG") != "":
		e.Ignored = "a tag changes no code"
	case e.Branch == "":
		v.missing("CI_COMMIT_BRANCH", "a branch")
	case v.get("CI_PIPELINE_SOURCE") == "push":
		e.Before = forge.CommitOrNone(v.get("CI_COMMIT_BEFORE_SHA"))
	case e.Branch == v.get("CI_DEFAULT_BRANCH"):
		e.Kind = forge.Requested // nothing was pushed, so its last commit is reviewed
	}
	return e
}
