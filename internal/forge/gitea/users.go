package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// The accounts that a server makes up have ids below zero.
const (
	ghostID   = -1 // stands for a deleted account
	actionsID = -2 // that of a job's own token
)

// loginOf is "" for an account that is gone.
func loginOf(user *api.User) string {
	if user == nil || user.ID == ghostID {
		return ""
	}
	return user.UserName
}

// isBot knows only the account of jobs. The API marks no other, and a name is its owner's to choose.
func isBot(user *api.User) bool { return user != nil && user.ID == actionsID }

func (c *Client) self(ctx context.Context) (*api.User, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.user == nil {
		user, err := checked(c.sdk(ctx).GetMyUserInfo())
		if err != nil {
			return nil, fmt.Errorf("ask whose token this is, which needs the scope read:user: %w", err)
		}
		c.user = user
	}
	return c.user, nil
}

// Self implements [forge.Forge].
func (c *Client) Self(ctx context.Context) string {
	user, _ := c.self(ctx)
	return loginOf(user)
}

// CanWrite implements [forge.Forge]. No one call tells: only an administrator may ask for another's
// permission, and the answer leaves out what a team grants.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	answer, err := checked(c.sdk(ctx).CollaboratorPermission(c.owner, c.name, login))
	asked := err == nil && answer != nil
	switch {
	case asked && grantsWrite(answer.Permission):
		return true, nil
	case statusOf(err) == http.StatusNotFound:
		return false, nil
	case err != nil && statusOf(err) != http.StatusForbidden:
		return false, err
	}
	// Those who can be assigned are the writers, and the members of any team that reads pull requests.
	assignees, err := checked(c.sdk(ctx).GetAssignees(c.owner, c.name))
	if err != nil || !includes(assignees, login) {
		return false, err
	}
	if includes(assignees, c.owner) { // so it is a person, who has no teams
		return true, nil
	}
	return c.canWriteByTeam(ctx, login, asked)
}

// canWriteByTeam is for someone who can be assigned. asked is set if they are known to be no
// collaborator who writes, nor in a team that administers.
func (c *Client) canWriteByTeam(ctx context.Context, login string, asked bool) (bool, error) {
	teams, err := checked(c.sdk(ctx).GetRepoTeams(c.owner, c.name))
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(teams, func(team *api.Team) bool { return !writesCode(team) }) {
		return true, nil
	}
	sure := asked
	for _, team := range teams {
		if !writesCode(team) || asked && grantsWrite(team.Permission) {
			continue
		}
		members, err := c.membersOf(ctx, team)
		switch {
		case includes(members, login):
			return true, nil
		case forge.IsRefusal(err):
			sure = false
		case err != nil:
			return false, err
		}
	}
	if !sure {
		return false, errors.New("the server does not tell this token; it needs the scope read:organization, " +
			"and an account that administers the repository and is in each team that writes to it")
	}
	return false, nil
}

func grantsWrite(mode api.AccessMode) bool {
	return mode == api.AccessModeWrite || mode == api.AccessModeAdmin || mode == api.AccessModeOwner
}

func writesCode(team *api.Team) bool {
	if mode, ok := team.UnitsMap["repo.code"]; ok {
		return grantsWrite(api.AccessMode(mode))
	}
	return team.Permission == api.AccessModeAdmin || team.Permission == api.AccessModeOwner
}

func includes(users []*api.User, login string) bool {
	hasLogin := func(user *api.User) bool { return strings.EqualFold(loginOf(user), login) }
	return login != "" && slices.ContainsFunc(users, hasLogin)
}
