package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/lensgate/lensgate/internal/forge"
)

var _ forge.People = (*Client)(nil)

// Pushers implements [forge.People]. It reads the branch's activity, since the names
// in a commit are whatever its maker chose.
func (c *Client) Pushers(ctx context.Context, number int) ([]string, error) {
	pull, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return nil, err
	}
	var logins []string
	for cursor := ""; ; {
		page, next, err := c.listActivity(ctx, pull, cursor)
		if err != nil {
			return nil, err
		}
		for _, activity := range page {
			// What came before this was another branch of the same name. A later deletion was undone.
			if activity.Type == "branch_deletion" && activity.Timestamp.Before(pull.GetCreatedAt().Time) {
				return logins, nil
			}
			logins = append(logins, activity.Actor.Login)
		}
		if next == "" || next == cursor {
			return logins, nil
		}
		cursor = next
	}
}

// Labeller implements [forge.People].
func (c *Client) Labeller(ctx context.Context, number int, label string) (forge.Labelling, error) {
	events, err := c.listIssueEvents(ctx, number)
	if err != nil {
		return forge.Labelling{}, err
	}
	var set forge.Labelling
	for _, event := range events {
		if !strings.EqualFold(event.GetLabel().GetName(), label) {
			continue
		}
		set = forge.Labelling{Moment: forge.Moment{At: event.GetCreatedAt().Time}}
		if event.GetEvent() == "labeled" {
			set.Person = forge.Person{Login: event.GetActor().GetLogin(), Bot: event.GetActor().GetType() == "Bot"}
		}
	}
	if set.Login == "" {
		return set, errors.New("GitHub does not say who set it")
	}
	return set, nil
}

// IsOwner implements [forge.People].
func (c *Client) IsOwner(ctx context.Context, login, owner string) (bool, error) {
	name, isName := strings.CutPrefix(owner, "@")
	organisation, team, isTeam := strings.Cut(name, "/")
	switch {
	case !isName:
		return c.hasAddress(ctx, login, owner)
	case !isTeam:
		return strings.EqualFold(login, name), nil
	}
	membership, _, err := c.api.Teams.GetTeamMembershipBySlug(ctx, organisation, team, login)
	if statusOf(err) == http.StatusNotFound {
		// GitHub gives the same answer for a team that the token may not see.
		_, _, err = c.api.Teams.GetTeamBySlug(ctx, organisation, team)
	}
	if errors.Is(classify(err), forge.ErrForbidden) {
		return false, fmt.Errorf("the team %s is unknown, or hidden from this token. A workflow's own token sees no team; "+
			"use an App's token with the permission members: read", owner)
	}
	return membership.GetState() == "active", err
}

func (c *Client) hasAddress(ctx context.Context, login, address string) (bool, error) {
	user, _, err := c.api.Users.Get(ctx, login)
	if err == nil && user.GetEmail() == "" {
		err = fmt.Errorf("their profile shows no address to compare with %s; name owners by their logins", address)
	}
	return strings.EqualFold(user.GetEmail(), address), err
}
