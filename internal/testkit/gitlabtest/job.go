package gitlabtest

import (
	"fmt"
	"strings"
)

// Checkout makes in dir the clone that a runner would for a pipeline, one commit deep.
func (s *Server) Checkout(p *Pipeline, dir string) {
	git := func(args ...string) { s.Author.Git(append([]string{"-C", dir}, args...)...) }
	git("init", "--quiet")
	git("remote", "add", "origin", s.URL+"/"+Project+".git")
	git("fetch", "--quiet", "--depth=1", "file://"+s.Dir(), p.SHA)
	git("checkout", "--quiet", "--detach", p.SHA)
}

// Variables returns those that GitLab predefines for a job of a merge request's pipeline, but for CI_PROJECT_DIR.
func (s *Server) Variables(p *Pipeline) (env []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	mr := s.MergeRequests[p.number]
	set := func(name string, value any) { env = append(env, fmt.Sprint(name, "=", value)) }
	set("GITLAB_CI", true)
	for name, value := range (object{
		"SERVER_URL": s.URL, "API_V4_URL": s.URL + "/api/v4",
		"JOB_TOKEN": JobToken, "JOB_URL": s.URL + "/" + Project + "/-/jobs/1",
		"PROJECT_ID": p.ProjectID, "PROJECT_PATH": map[int64]string{ProjectID: Project, ForkID: "stranger/shop"}[p.ProjectID],
		"PIPELINE_ID": p.ID, "PIPELINE_SOURCE": "merge_request_event", "COMMIT_SHA": p.SHA, "DEFAULT_BRANCH": "main",
		"COMMIT_BEFORE_SHA": strings.Repeat("0", 40),
	}) {
		set("CI_"+name, value)
	}
	source, target := "", "" // as in a detached pipeline
	if p.kind != Detached {
		merge, _ := s.commit(p.SHA)
		target, source = merge.ParentIDs[0], merge.ParentIDs[1]
	}
	for name, value := range (object{
		"IID": mr.IID, "EVENT_TYPE": p.kind, "TITLE": mr.Title, "DESCRIPTION": mr.Description, "DRAFT": mr.Draft,
		"LABELS":     strings.Join(mr.Labels, ","),
		"PROJECT_ID": ProjectID, "PROJECT_PATH": Project, "SOURCE_PROJECT_ID": mr.SourceProjectID,
		"SOURCE_BRANCH_NAME": mr.SourceBranch, "SOURCE_BRANCH_SHA": source,
		"TARGET_BRANCH_NAME": mr.TargetBranch, "TARGET_BRANCH_SHA": target,
	}) {
		set("CI_MERGE_REQUEST_"+name, value)
	}
	return env
}
