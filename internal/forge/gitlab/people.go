package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

var _ forge.People = (*Client)(nil)

// pushNote starts the note that GitLab writes, under the pusher's name, for each push.
var pushNote = regexp.MustCompile(`^added \d+ (new )?commits?`)

// Pushers implements [forge.People]. Notes tell of the pushes since the merge request was opened,
// and the project's events of those in the month before.
func (c *Client) Pushers(ctx context.Context, number int) ([]string, error) {
	notes, err := list[api.Note](ctx, c, c.path("merge_requests/%d/notes", number), nil)
	if err != nil {
		return nil, err
	}
	var logins []string
	for _, note := range notes {
		if note.System && pushNote.MatchString(note.Body) {
			logins = append(logins, note.Author.Username)
		}
	}
	mr, err := get[api.BasicMergeRequest](ctx, c, c.path("merge_requests/%d", number), nil)
	if err != nil {
		return nil, err
	}
	if mr.CreatedAt == nil {
		return nil, errors.New("GitLab does not say when the merge request was opened")
	}
	events, err := list[api.ContributionEvent](ctx, c, fmt.Sprintf("v4/projects/%d/events", mr.SourceProjectID), url.Values{
		"action": {"pushed"},
		"after":  {mr.CreatedAt.AddDate(0, -1, 0).Format(time.DateOnly)},
		"before": {mr.CreatedAt.AddDate(0, 0, 2).Format(time.DateOnly)},
	})
	for _, event := range events { // newest first
		push := event.PushData
		if push.RefType != "branch" || push.Ref != mr.SourceBranch {
			continue
		}
		if push.Action == "removed" && event.CreatedAt != nil && event.CreatedAt.Before(*mr.CreatedAt) {
			break // What came before was another branch of the same name.
		}
		logins = append(logins, event.AuthorUsername)
	}
	return logins, err
}

// Labeller implements [forge.People].
func (c *Client) Labeller(ctx context.Context, number int, label string) (forge.Labelling, error) {
	events, err := list[api.LabelEvent](ctx, c, c.path("merge_requests/%d/resource_label_events", number), nil)
	if err != nil {
		return forge.Labelling{}, err
	}
	var last api.LabelEvent
	for _, event := range events {
		if strings.EqualFold(event.Label.Name, label) && event.ID > last.ID {
			last = event
		}
	}
	login := last.User.Username
	if last.Action != "add" || login == "" || last.CreatedAt == nil {
		return forge.Labelling{}, errors.New("GitLab does not say who set it")
	}
	person := forge.Person{Login: login, Bot: botName.MatchString(login)}
	return forge.Labelling{Person: person, Moment: forge.Moment{At: *last.CreatedAt}}, nil
}

var ownerRoles = map[string]api.AccessLevelValue{
	"@@developer": api.DeveloperPermissions, "@@maintainer": api.MaintainerPermissions, "@@owner": api.OwnerPermissions,
}

// IsOwner implements [forge.People]. As in GitLab, only direct members count, and a role does not include higher ones.
func (c *Client) IsOwner(ctx context.Context, login, owner string) (bool, error) {
	name, isName := strings.CutPrefix(owner, "@")
	if isName && strings.EqualFold(name, login) {
		return true, nil
	}
	user, err := c.findUser(ctx, login)
	if err != nil || user == 0 {
		return false, err
	}
	if !isName {
		return c.hasAddress(ctx, user, owner)
	}
	role, isRole := ownerRoles[strings.TrimSuffix(strings.ToLower(owner), "s")]
	if isRole {
		held, err := c.roleAt(ctx, c.path("members/%d", user))
		return held == role, err
	}
	if !strings.Contains(name, "/") {
		// The name may be another user's, and not a group's.
		other, err := c.findUser(ctx, name)
		if err != nil || other != 0 {
			return false, err
		}
	}
	group := "v4/groups/" + api.PathEscape(name)
	held, err := c.roleAt(ctx, fmt.Sprintf("%s/members/%d", group, user))
	if err == nil && held == api.NoPermissions {
		// GitLab gives the same answer for a group that the token may not see.
		_, err = get[struct{}](ctx, c, group, url.Values{"with_projects": {"false"}})
	}
	if statusOf(err) == http.StatusNotFound {
		return false, fmt.Errorf("the group %s is unknown, or hidden from this token", owner)
	}
	return held >= api.DeveloperPermissions, err
}

func (c *Client) hasAddress(ctx context.Context, user int64, address string) (bool, error) {
	profile, err := get[api.User](ctx, c, fmt.Sprintf("v4/users/%d", user), nil)
	if err == nil && profile.PublicEmail == "" {
		err = fmt.Errorf("their profile shows no address to compare with %s; name owners by their logins", address)
	}
	return strings.EqualFold(profile.PublicEmail, address), err
}

// findUser returns a user's id, or 0 if there is no such user.
func (c *Client) findUser(ctx context.Context, login string) (int64, error) {
	users, err := get[[]api.BasicUser](ctx, c, "v4/users", url.Values{"username": {login}})
	i := slices.IndexFunc(users, func(u api.BasicUser) bool { return strings.EqualFold(u.Username, login) })
	if err != nil || i < 0 {
		return 0, err
	}
	return users[i].ID, nil
}

// roleAt reads a membership. Someone who is blocked, or not yet admitted, has no role.
func (c *Client) roleAt(ctx context.Context, path string) (api.AccessLevelValue, error) {
	member, err := get[struct {
		State      string
		Membership string               `json:"membership_state"`
		Role       api.AccessLevelValue `json:"access_level"`
	}](ctx, c, path, nil)
	if statusOf(err) == http.StatusNotFound {
		return api.NoPermissions, nil
	}
	if err != nil || member.State != "active" || member.Membership == "awaiting" {
		return api.NoPermissions, err
	}
	return member.Role, nil
}
