package gitlabtest

import (
	"net/http"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// Group is the one group that the token can see. Writer is its only direct member.
const Group = "example/payments"

func (s *Server) peopleRoutes() map[string]route {
	const project = "GET /v4/projects/{project}"
	return map[string]route{
		project + "/members/{id}": takes(s, getMember),
		project + "/events": takes(s, func(c call, _ api.ListProjectVisibleEventsOptions) (int, any) {
			return page(c, s.Pushes)
		}),
		project + "/merge_requests/{iid}/resource_label_events": takes(s, func(c call, _ api.ListLabelEventsOptions) (int, any) {
			return page(c, s.LabelEvents)
		}),
		"GET /v4/groups/{group}":              takes(s, getGroup),
		"GET /v4/groups/{group}/members/{id}": takes(s, getGroupMember),
		"GET /v4/users/{id}": takes(s, func(c call, _ nothing) (int, any) {
			return http.StatusOK, api.User{PublicEmail: logins[c.number("id")-1] + "@example.com"}
		}),
	}
}

// Pushed records that a user did something to a branch: created, pushed or removed.
func (s *Server) Pushed(login, action, branch string) {
	s.Edit(func() {
		push := api.ContributionEventPushData{Action: action, RefType: "branch", Ref: branch}
		s.Pushes = slices.Insert(s.Pushes, 0, api.ContributionEvent{AuthorUsername: login, PushData: push, CreatedAt: s.now()})
	})
}

// Labelled records that a user did something to a label: add or remove.
func (s *Server) Labelled(login, action, label string) {
	s.Edit(func() {
		event := api.LabelEvent{ID: s.newID(), Action: action, User: *user(login), CreatedAt: s.now()}
		event.Label.Name = label
		s.LabelEvents = append(s.LabelEvents, event)
	})
}

func getGroup(c call, _ api.GetGroupOptions) (int, any) {
	if c.PathValue("group") != Group {
		return notFound("Group")
	}
	return http.StatusOK, api.Group{FullPath: Group}
}

func getGroupMember(c call, _ nothing) (int, any) {
	if c.PathValue("group") != Group || c.number("id") != userID(Writer) {
		return notFound("Member")
	}
	return getMember(c, nothing{})
}
