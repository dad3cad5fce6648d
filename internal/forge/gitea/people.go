package gitea

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

var _ forge.People = (*Client)(nil)

// Pushers implements [forge.People]. No one source is whole: a force push erases the timeline's
// earlier pushes, a person can hide from the activity feed, and a commit can bear any name.
func (c *Client) Pushers(ctx context.Context, number int) ([]string, error) {
	timeline, err := c.timeline(ctx, number)
	if err != nil {
		return nil, err
	}
	logins, err := c.pushersInFeed(ctx, number)
	if err != nil {
		return nil, err
	}
	for _, entry := range timeline {
		if entry.Type == pushEntry {
			logins = append(logins, loginOf(entry.User))
		}
	}
	for page := 1; ; page++ {
		var commits []struct{ Committer *api.User }
		path := fmt.Sprintf("/pulls/%d/commits?verification=false&files=false&limit=%d&page=%d", number, perPage, page)
		if err := c.get(ctx, path, &commits); err != nil {
			return nil, err
		}
		if len(commits) == 0 {
			return logins, nil
		}
		for _, commit := range commits {
			logins = append(logins, loginOf(commit.Committer))
		}
	}
}

// pushersInFeed reads the activity of the head's repository, back to a month before the pull request was opened.
func (c *Client) pushersInFeed(ctx context.Context, number int) ([]string, error) {
	const mostPages = 20 // the feed has everything that happens in a repository
	pull, err := checked(c.sdk(ctx).GetPullRequest(c.owner, c.name, int64(number)))
	if err != nil {
		return nil, err
	}
	if pull.Head == nil || pull.Head.Repository == nil || pull.Created == nil {
		return nil, nil
	}
	head := &Client{server: c.server, http: c.http}
	head.owner, head.name, _ = strings.Cut(pull.Head.Repository.FullName, "/")
	var logins []string
	for page := 1; page <= mostPages; page++ {
		var feed []struct {
			Type    string    `json:"op_type"`
			Ref     string    `json:"ref_name"`
			User    *api.User `json:"act_user"`
			Created time.Time
		}
		err := head.get(ctx, fmt.Sprintf("/activities/feeds?limit=%d&page=%d", perPage, page), &feed)
		if err != nil && !forge.IsRefusal(err) { // a job's token cannot read a fork
			return nil, err
		}
		for _, activity := range feed {
			ours := strings.TrimPrefix(activity.Ref, "refs/heads/") == pull.Head.Ref
			formerBranch := ours && activity.Type == "delete_branch" && activity.Created.Before(*pull.Created)
			if formerBranch || activity.Created.Before(pull.Created.AddDate(0, -1, 0)) {
				return logins, nil
			}
			if ours && activity.Type == "commit_repo" {
				logins = append(logins, loginOf(activity.User))
			}
		}
		if len(feed) == 0 {
			break
		}
	}
	return logins, nil
}

// Labeller implements [forge.People].
func (c *Client) Labeller(ctx context.Context, number int, label string) (forge.Labelling, error) {
	const added = "1" // the body of an entry that adds a label
	timeline, err := c.timeline(ctx, number)
	if err != nil {
		return forge.Labelling{}, err
	}
	for _, entry := range slices.Backward(timeline) {
		if entry.Type != "label" || !strings.EqualFold(entry.Label.Name, label) {
			continue
		}
		person := forge.Person{Login: loginOf(entry.User), Bot: isBot(entry.User)}
		if entry.Body == added && person.Login != "" {
			return forge.Labelling{Person: person, Moment: forge.Moment{ID: entry.ID, At: entry.Created}}, nil
		}
		break
	}
	return forge.Labelling{}, errors.New("the server does not say who set it")
}

// IsOwner implements [forge.People].
func (c *Client) IsOwner(ctx context.Context, login, owner string) (bool, error) {
	organisation, name, isTeam := strings.Cut(strings.TrimPrefix(owner, "@"), "/")
	if !isTeam {
		return strings.EqualFold(login, organisation), nil
	}
	members, err := c.teamMembers(ctx, organisation, name)
	if forge.IsRefusal(err) {
		return false, fmt.Errorf("the team %s is hidden from this token. It needs the scope read:organization, "+
			"and an account that is in the team or owns the organisation", owner)
	}
	return includes(members, login), err
}

func (c *Client) teamMembers(ctx context.Context, organisation, name string) ([]*api.User, error) {
	teams, err := listAll(func(team *api.Team) int64 { return team.ID }, func(o api.ListOptions) ([]*api.Team, error) {
		return checked(c.sdk(ctx).ListOrgTeams(organisation, api.ListTeamsOptions{ListOptions: o}))
	})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(teams, func(team *api.Team) bool { return strings.EqualFold(team.Name, name) })
	if i < 0 {
		return nil, fmt.Errorf("the organisation %s has no team %s", organisation, name)
	}
	return c.membersOf(ctx, teams[i])
}

func (c *Client) membersOf(ctx context.Context, team *api.Team) ([]*api.User, error) {
	return listAll(func(user *api.User) int64 { return user.ID }, func(o api.ListOptions) ([]*api.User, error) {
		return checked(c.sdk(ctx).ListTeamMembers(team.ID, api.ListTeamMembersOptions{ListOptions: o}))
	})
}
