package gitlabtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// A Pipeline is one, with the statuses that were set in it.
type Pipeline struct {
	api.Pipeline
	Statuses []api.CommitStatus // the latest of each name
	Replaced []api.CommitStatus

	number int // of its merge request, if it is not a branch's
	kind   string
}

// The kinds of a merge request's pipeline, as CI_MERGE_REQUEST_EVENT_TYPE has them.
const (
	Detached     = "detached"
	MergedResult = "merged_result"
	Train        = "merge_train"
)

// StartPipeline makes a pipeline for a merge request, in a project. Unless it is detached, its commit is a test merge.
func (s *Server) StartPipeline(number int, kind string, project int64) *Pipeline {
	s.mu.Lock()
	defer s.mu.Unlock()
	commit := s.MergeRequests[number].SHA
	suffix := map[string]string{Detached: "head", MergedResult: "merge", Train: "train"}[kind]
	ref := fmt.Sprintf("refs/merge-requests/%d/%s", number, suffix)
	if kind != Detached {
		tree := strings.TrimSpace(s.git("merge-tree", "--write-tree", "main", commit))
		message := fmt.Sprint("Test merge ", s.newID())
		commit = strings.TrimSpace(s.git("commit-tree", "-m", message, "-p", "main", "-p", commit, tree))
		s.git("update-ref", ref, commit)
	}
	p := &Pipeline{Pipeline: api.Pipeline{ID: s.newID(), ProjectID: project, SHA: commit, Ref: ref}, number: number, kind: kind}
	s.Pipelines = append(s.Pipelines, p)
	return p
}

// StartBranchPipeline makes a pipeline for a merge request's source branch.
func (s *Server) StartBranchPipeline(number int) *Pipeline {
	s.mu.Lock()
	defer s.mu.Unlock()
	mr := s.MergeRequests[number]
	p := &Pipeline{Pipeline: api.Pipeline{ID: s.newID(), ProjectID: mr.SourceProjectID, SHA: mr.SHA, Ref: mr.SourceBranch}}
	s.Pipelines = append(s.Pipelines, p)
	return p
}

// headPipeline returns the pipeline that can hold the merge. After a push it is out of date, until there is a new one.
func (s *Server) headPipeline(mr *MergeRequest) *Pipeline {
	var ofBranch *Pipeline
	for _, p := range slices.Backward(s.Pipelines) {
		if p.number == int(mr.IID) {
			commit, _ := s.commit(p.SHA)
			isTestMerge := slices.Contains(commit.ParentIDs, mr.SHA) && !strings.HasSuffix(p.Ref, "/head")
			if ofBranch == nil || p.SHA == mr.SHA || isTestMerge {
				return p
			}
		} else if p.Ref == mr.SourceBranch && p.ProjectID == mr.SourceProjectID {
			ofBranch = cmp.Or(ofBranch, p)
		}
	}
	return ofBranch
}

// Status returns a status in the pipeline that can hold a merge request. It is zero if there is none.
func (s *Server) Status(number int, name string) (status api.CommitStatus) {
	s.Edit(func() {
		for _, candidate := range value(s.headPipeline(s.MergeRequests[number])).Statuses {
			if candidate.Name == name {
				status = candidate
			}
		}
	})
	return status
}

func (s *Server) setStatus(c call, o api.SetCommitStatusOptions) (int, any) {
	sha := c.PathValue("sha")
	_, exists := s.commit(sha)
	states := []api.BuildStateValue{api.Pending, api.Running, api.Success, api.Failed, api.Canceled, api.Skipped}
	switch {
	case !slices.Contains(states, o.State):
		return s.refuse("the state %q", o.State)
	case utf8.RuneCountInString(value(o.Description)) > 255 || len(value(o.TargetURL)) > 255:
		return s.refuse("a status's text or address is too long")
	case s.Conflicts > 0:
		s.Conflicts--
		return failure(http.StatusConflict, "Another update to this commit status is in progress")
	case !exists:
		return notFound("Commit")
	}
	var pipeline *Pipeline
	for _, p := range s.Pipelines {
		isNamed := cmp.Or(value(o.Ref), p.Ref) == p.Ref && cmp.Or(value(o.PipelineID), p.ID) == p.ID
		if p.ProjectID == c.project && p.SHA == sha && isNamed {
			pipeline = p
		}
	}
	if pipeline == nil && o.PipelineID != nil {
		return notFound("Pipeline for pipeline_id, sha and ref")
	}
	if pipeline == nil {
		branch, _, _ := strings.Cut(s.git("branch", "--format=%(refname:short)", "--contains", sha), "\n")
		if o.Ref == nil && branch == "" {
			return notFound("References for commit")
		}
		ref := cmp.Or(value(o.Ref), branch)
		pipeline = &Pipeline{Pipeline: api.Pipeline{ID: s.newID(), ProjectID: c.project, SHA: sha, Ref: ref}}
		s.Pipelines = append(s.Pipelines, pipeline)
	}
	return s.addStatus(pipeline, o)
}

func (s *Server) addStatus(pipeline *Pipeline, o api.SetCommitStatusOptions) (int, any) {
	status := api.CommitStatus{
		ID: s.newID(), SHA: pipeline.SHA, Ref: pipeline.Ref, PipelineID: pipeline.ID, CreatedAt: s.now(), Name: value(o.Name),
		Status: string(o.State), Description: value(o.Description), TargetURL: value(o.TargetURL),
		Author: api.Author{ID: userID(Bot), Username: Bot},
	}
	i := slices.IndexFunc(pipeline.Statuses, func(old api.CommitStatus) bool { return old.Name == status.Name })
	if i < 0 {
		pipeline.Statuses = append(pipeline.Statuses, status)
		return http.StatusCreated, status
	}
	was := api.BuildStateValue(pipeline.Statuses[i].Status)
	if was == api.Running && o.State == api.Running || (was == api.Running || was == api.Pending) && o.State == api.Pending {
		return failure(http.StatusBadRequest, "Cannot transition status via :run from :"+string(was))
	}
	if was != api.Running && was != api.Pending { // one that is under way is updated in place
		pipeline.Replaced = append(pipeline.Replaced, pipeline.Statuses[i])
	}
	pipeline.Statuses[i] = status
	return http.StatusCreated, status
}

func (s *Server) listStatuses(c call, _ api.GetCommitStatusesOptions) (int, any) {
	var listed []api.CommitStatus
	for _, p := range s.Pipelines {
		statuses := p.Statuses
		if c.FormValue("all") == "true" {
			statuses = slices.Concat(p.Replaced, p.Statuses)
		}
		for _, status := range statuses {
			isNamed := cmp.Or(c.FormValue("name"), status.Name) == status.Name
			if p.ProjectID == c.project && p.SHA == c.PathValue("sha") && isNamed {
				listed = append(listed, status)
			}
		}
	}
	return page(c, listed)
}

func (s *Server) listPipelines(c call, _ api.ListOptions) (int, any) {
	var listed []api.PipelineInfo
	for _, p := range slices.Backward(s.Pipelines) {
		if p.number == int(c.mr.IID) || p.Ref == c.mr.SourceBranch {
			listed = append(listed, api.PipelineInfo{ID: p.ID, ProjectID: p.ProjectID, Ref: p.Ref, SHA: p.SHA})
		}
	}
	return page(c, listed)
}
