package gitlabtest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// A MergeRequest is one, with all that hangs off it.
type MergeRequest struct {
	api.MergeRequest
	Notes    []*Note
	Awards   []api.AwardEmoji
	Approved bool // by Bot

	versions []api.MergeRequestDiffVersion // newest first
}

// Propose pushes the author's branch, and opens or moves a merge request into main. It returns the head.
// A fork's branch is not pushed, so that its commits are only under refs/merge-requests.
func (s *Server) Propose(number int, fork bool) string {
	branch := strings.TrimSpace(s.Author.Git("branch", "--show-current"))
	head := strings.TrimSpace(s.Author.Git("rev-parse", "HEAD"))
	source, refs := int64(ForkID), []string{"main", fmt.Sprintf("HEAD:refs/merge-requests/%d/head", number)}
	if !fork {
		source, refs = ProjectID, append(refs, branch)
	}
	s.Author.Git(append([]string{"push", "--quiet", "--force", "origin"}, refs...)...)
	s.Edit(func() {
		mr := s.MergeRequests[number]
		if mr == nil {
			mr = &MergeRequest{}
			mr.BasicMergeRequest = api.BasicMergeRequest{
				IID: int64(number), Title: "A change", State: "opened", Author: user("stranger"),
				SourceBranch: branch, TargetBranch: "main",
				ProjectID: ProjectID, SourceProjectID: source, TargetProjectID: ProjectID, CreatedAt: s.now(),
			}
			s.MergeRequests[number] = mr
		}
		s.addVersion(mr, head)
	})
	return head
}

func (s *Server) addVersion(mr *MergeRequest, head string) {
	start := strings.TrimSpace(s.git("rev-parse", "main"))
	base := strings.TrimSpace(s.git("merge-base", start, head))
	v := api.MergeRequestDiffVersion{
		ID: s.newID(), HeadCommitSHA: head, BaseCommitSHA: base, StartCommitSHA: start, CreatedAt: s.now(),
	}
	v.Diffs = s.diffs(base, head)
	for _, note := range mr.Notes {
		// GitLab follows each line through the push. This moves only threads whose file is as it was.
		p := note.Position
		if p != nil && p.HeadSHA == mr.SHA && s.git("diff", "--name-only", mr.SHA, head, "--", p.NewPath) == "" {
			p.BaseSHA, p.StartSHA, p.HeadSHA = base, start, head
		}
	}
	mr.versions = slices.Insert(mr.versions, 0, v)
	mr.SHA, mr.DiffRefs = head, api.MergeRequestDiffRefs{BaseSha: base, StartSha: start, HeadSha: head}
}

func (s *Server) diffs(base, head string) (diffs []*api.Diff) {
	fields := strings.Split(s.git("diff", "--name-status", "-z", "-M", base, head), "\x00")
	patches := strings.Split("\n"+s.git("diff", "-M", base, head), "\ndiff --git ")[1:]
	for _, patch := range patches {
		kind := fields[0][0]
		d := &api.Diff{
			OldPath: fields[1], NewPath: fields[1], NewFile: kind == 'A', DeletedFile: kind == 'D', RenamedFile: kind == 'R',
		}
		fields = fields[2:]
		if d.RenamedFile {
			d.NewPath, fields = fields[0], fields[1:]
		}
		if _, hunks, ok := strings.Cut(patch, "\n@@"); ok {
			d.Diff = "@@" + strings.TrimSuffix(hunks, "\n") + "\n"
		}
		diffs = append(diffs, d)
	}
	return diffs
}

func (s *Server) listMergeRequests(c call, _ api.ListProjectMergeRequestsOptions) (int, any) {
	state, branch := c.FormValue("state"), c.FormValue("source_branch")
	if !slices.Contains([]string{"opened", "closed", "locked", "merged", "all"}, state) {
		return s.refuse("the state %q", state)
	}
	var listed []api.BasicMergeRequest
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(s.MergeRequests))) {
		mr := s.MergeRequests[number]
		if (state == "all" || state == mr.State) && (branch == "" || branch == mr.SourceBranch) {
			listed = append(listed, mr.BasicMergeRequest)
		}
	}
	return page(c, listed)
}

func (s *Server) getMergeRequest(c call, _ api.GetMergeRequestsOptions) (int, any) {
	mr := c.mr.MergeRequest
	p := s.headPipeline(c.mr)
	if p != nil {
		mr.HeadPipeline = &p.Pipeline
	}
	// The client's type writes labels as one string, and GitLab as a list.
	return http.StatusOK, struct {
		api.MergeRequest
		Labels []string `json:"labels"`
	}{mr, mr.Labels}
}

func (s *Server) updateMergeRequest(c call, options api.UpdateMergeRequestOptions) (int, any) {
	c.mr.Description = s.runQuickActions(value(options.Description))
	return s.getMergeRequest(c, api.GetMergeRequestsOptions{})
}

func listVersions(c call, _ api.GetMergeRequestDiffVersionsOptions) (int, any) {
	versions := slices.Clone(c.mr.versions)
	for i := range versions {
		versions[i].Diffs = nil
	}
	return page(c, versions)
}

func getVersion(c call, _ api.GetSingleMergeRequestDiffVersionOptions) (int, any) {
	for _, v := range c.mr.versions {
		if v.ID == c.number("id") {
			return http.StatusOK, v
		}
	}
	return notFound("Version")
}

func listDiffs(c call, _ api.ListMergeRequestDiffsOptions) (int, any) {
	return page(c, c.mr.versions[0].Diffs)
}

func getApprovals(c call, _ nothing) (int, any) {
	var approvals api.MergeRequestApprovals
	if c.mr.Approved {
		approvals.ApprovedBy = []*api.MergeRequestApproverUser{{User: user(Bot)}}
	}
	return http.StatusOK, approvals
}

func approve(c call, options api.ApproveMergeRequestOptions) (int, any) {
	switch {
	case options.SHA != nil && *options.SHA != c.mr.SHA:
		return failure(http.StatusConflict, "SHA does not match HEAD of source branch")
	case c.mr.Approved:
		return failure(http.StatusUnauthorized, "401 Unauthorized")
	}
	c.mr.Approved = true
	return http.StatusCreated, api.MergeRequestApprovals{}
}

func unapprove(c call, _ nothing) (int, any) {
	if !c.mr.Approved {
		return notFound("Approval")
	}
	c.mr.Approved = false
	return http.StatusCreated, api.MergeRequestApprovals{}
}
