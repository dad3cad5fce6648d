package gitlabtest

import (
	"maps"
	"net/http"
	"os/exec"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

type nothing struct{}

func (s *Server) routes() map[string]route {
	const project, mr = "/v4/projects/{project}", "/v4/projects/{project}/merge_requests/{iid}"
	routes := map[string]route{
		"GET /v4/user":                         takes(s, func(call, nothing) (int, any) { return http.StatusOK, user(Bot) }),
		"GET /v4/users":                        takes(s, listUsers),
		"GET " + project + "/members/all/{id}": takes(s, getMember),
		"POST /graphql":                        takes(s, s.noteHistories),

		"GET " + project + "/repository/merge_base":             takes(s, s.mergeBase),
		"GET " + project + "/repository/commits":                takes(s, s.listCommits),
		"GET " + project + "/repository/commits/{sha}":          takes(s, s.getCommit).alsoForJobs(),
		"GET " + project + "/repository/files/{file}/raw":       takes(s, s.getFile).alsoForJobs(),
		"GET " + project + "/repository/commits/{sha}/statuses": takes(s, s.listStatuses),
		"POST " + project + "/statuses/{sha}":                   takes(s, s.setStatus),
		"POST " + project + "/uploads":                          {handle: s.upload},
		"GET " + project + "/uploads/{secret}/{file}":           takes(s, s.download),

		"GET " + mr + "/pipelines":           takes(s, s.listPipelines),
		"GET " + project + "/merge_requests": takes(s, s.listMergeRequests).alsoForJobs(),
		"GET " + mr:                          takes(s, s.getMergeRequest).alsoForJobs(),
		"PUT " + mr:                          takes(s, s.updateMergeRequest),
		"GET " + mr + "/versions":            takes(s, listVersions),
		"GET " + mr + "/versions/{id}":       takes(s, getVersion),
		"GET " + mr + "/diffs":               takes(s, listDiffs),
		"GET " + mr + "/approvals":           takes(s, getApprovals),
		"POST " + mr + "/approve":            takes(s, approve),
		"POST " + mr + "/unapprove":          takes(s, unapprove),

		"GET " + mr + "/notes":                           takes(s, listNotes).alsoForJobs(),
		"POST " + mr + "/notes":                          takes(s, s.createNote),
		"PUT " + mr + "/notes/{note}":                    takes(s, s.updateNote),
		"DELETE " + mr + "/notes/{note}":                 takes(s, deleteNote),
		"GET " + mr + "/discussions":                     takes(s, listDiscussions),
		"POST " + mr + "/discussions":                    takes(s, s.createDiscussion),
		"PUT " + mr + "/discussions/{discussion}":        takes(s, s.resolveDiscussion),
		"POST " + mr + "/discussions/{discussion}/notes": takes(s, s.addToDiscussion),

		"GET " + mr + "/award_emoji":               takes(s, listAwards),
		"POST " + mr + "/award_emoji":              takes(s, s.award),
		"DELETE " + mr + "/award_emoji/{id}":       takes(s, removeAward),
		"POST " + mr + "/notes/{note}/award_emoji": takes(s, s.award),
	}
	maps.Copy(routes, s.peopleRoutes())
	return routes
}

func listUsers(c call, _ api.ListUsersOptions) (int, any) {
	login := strings.ToLower(c.FormValue("username"))
	if !slices.Contains(logins, login) {
		return page(c, []api.BasicUser{})
	}
	return page(c, []*api.BasicUser{user(login)})
}

func getMember(c call, _ nothing) (int, any) {
	member, ok := map[int64]api.ProjectMember{
		userID(Bot):     {State: "active", AccessLevel: api.DeveloperPermissions},
		userID(Writer):  {State: "active", AccessLevel: api.MaintainerPermissions},
		userID(Reader):  {State: "active", AccessLevel: api.ReporterPermissions},
		userID(Blocked): {State: "blocked", AccessLevel: api.DeveloperPermissions},
	}[c.number("id")]
	if !ok {
		return notFound("Member")
	}
	return http.StatusOK, member
}

// tryGit is for a command that may fail.
func (s *Server) tryGit(args ...string) (string, bool) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = s.Dir(), s.Author.Env
	out, err := cmd.Output()
	return string(out), err == nil
}

func (s *Server) commit(name string) (api.Commit, bool) {
	out, ok := s.tryGit("log", "-1", "--format=%H%n%P%n%B", name, "--")
	if !ok {
		return api.Commit{}, false
	}
	parts := strings.SplitN(out, "\n", 3)
	return api.Commit{ID: parts[0], ParentIDs: strings.Fields(parts[1]), Message: strings.TrimSpace(parts[2])}, true
}

func (s *Server) getCommit(c call, _ api.GetCommitOptions) (int, any) {
	if commit, ok := s.commit(c.PathValue("sha")); ok {
		return http.StatusOK, commit
	}
	return notFound("Commit")
}

func (s *Server) mergeBase(c call, _ api.MergeBaseOptions) (int, any) {
	refs := c.URL.Query()["refs[]"]
	for _, ref := range refs {
		if _, ok := s.commit(ref); !ok {
			return failure(http.StatusBadRequest, "Could not find ref: "+ref)
		}
	}
	out, ok := s.tryGit(append([]string{"merge-base"}, refs...)...)
	if !ok {
		return notFound("Merge Base")
	}
	commit, _ := s.commit(strings.TrimSpace(out))
	return http.StatusOK, commit
}

func (s *Server) listCommits(c call, _ api.ListCommitsOptions) (int, any) {
	var commits []api.Commit
	for id := range strings.FieldsSeq(s.git("rev-list", c.FormValue("ref_name"))) {
		commit, _ := s.commit(id)
		commits = append(commits, commit)
	}
	return page(c, commits)
}

func (s *Server) getFile(c call, _ api.GetRawFileOptions) (int, any) {
	if text, ok := s.tryGit("show", c.FormValue("ref")+":"+c.PathValue("file")); ok {
		return http.StatusOK, []byte(text)
	}
	return notFound("File")
}
