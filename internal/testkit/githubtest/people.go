package githubtest

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

func (s *Server) peopleRoutes() map[string]handler {
	return map[string]handler{
		"GET" + repo + "activity":                                  s.listActivity,
		"GET" + repo + "issues/{issue_number}/events":              s.listIssueEvents,
		"GET /orgs/{org}/teams/{team_slug}":                        s.team,
		"GET /orgs/{org}/teams/{team_slug}/memberships/{username}": s.team,
		"GET /users/{username}": func(c call) (int, any) {
			return http.StatusOK, Object{"login": c.PathValue("username"), "email": c.PathValue("username") + "@example.com"}
		},
	}
}

// Pushed records that a user pushed to a branch.
func (s *Server) Pushed(login, branch string) {
	s.Edit(func() {
		s.Activity = append(s.Activity, Object{
			"activity_type": "push", "ref": "refs/heads/" + branch, "timestamp": now(), "actor": user(login),
		})
	})
}

// Labelled records that a user put a label on a pull request.
func (s *Server) Labelled(login, label string) {
	s.Edit(func() {
		s.IssueEvents = append(s.IssueEvents, Object{
			"event": "labeled", "label": Object{"name": label}, "actor": user(login), "created_at": now(),
		})
	})
}

func (s *Server) listIssueEvents(c call) (int, any) { return http.StatusOK, c.page(s.IssueEvents) }

// listActivity answers newest first, and pages by a cursor.
func (s *Server) listActivity(c call) (int, any) {
	const size = 100
	query := c.URL.Query()
	items := slices.DeleteFunc(append([]Object{}, s.Activity...), func(a Object) bool { return a["ref"] != query.Get("ref") })
	slices.Reverse(items)
	start, _ := strconv.Atoi(query.Get("after"))
	if start+size < len(items) {
		query.Set("after", strconv.Itoa(start+size))
		next := fmt.Sprintf(`<http://%s/api/v3%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode())
		c.ResponseWriter.Header().Set("Link", next)
	}
	return http.StatusOK, items[start:min(start+size, len(items))]
}

// team answers 404 both for a stranger and for a team that the token cannot see.
func (s *Server) team(c call) (int, any) {
	members, visible := s.Teams[c.PathValue("org")+"/"+c.PathValue("team_slug")]
	login := c.PathValue("username")
	if !visible || login != "" && !slices.Contains(members, login) {
		return http.StatusNotFound, notFound
	}
	return http.StatusOK, Object{"state": "active"}
}
