package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// AppToken returns a token of a GitHub App, good for an hour and for one repository.
func AppToken(ctx context.Context, apiURL, appID, privateKey, repository string) (string, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(strings.ReplaceAll(privateKey, `\n`, "\n")))
	if err != nil {
		return "", fmt.Errorf("GITHUB_APP_PRIVATE_KEY must be the App's PEM file: %w", err)
	}
	now := time.Now()
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    appID,
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(key)
	if err != nil {
		return "", err
	}
	c, err := New(apiURL, signed, repository)
	if err != nil {
		return "", err
	}
	installation, _, err := c.api.Apps.FindRepositoryInstallation(ctx, c.owner, c.name)
	if err != nil {
		return "", fmt.Errorf("find the App's installation on %s: %w", repository, err)
	}
	options := &api.InstallationTokenOptions{Repositories: []string{c.name}}
	token, _, err := c.api.Apps.CreateInstallationToken(ctx, installation.GetID(), options)
	return token.GetToken(), err
}

// ValidSignature checks a webhook's X-Hub-Signature-256 header.
func ValidSignature(header string, body []byte, secret string) bool {
	return secret != "" && strings.HasPrefix(header, "sha256=") && api.ValidateSignature(header, body, []byte(secret)) == nil
}

// Compare returns the merge base of two commits, or "" if they have none, and the
// commits that only head has, oldest first. GitHub lists at most 250 of them.
func (c *Client) Compare(ctx context.Context, base, head string) (fork string, commits []forge.Commit, err error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, c.owner, c.name, base, head, nil)
	if statusOf(err) == http.StatusNotFound && strings.Contains(err.Error(), "No common ancestor") {
		return "", nil, nil
	}
	if err != nil {
		return "", nil, err
	}
	for _, commit := range comparison.Commits {
		commits = append(commits, forge.Commit{ID: commit.GetSHA(), Message: commit.GetCommit().GetMessage()})
	}
	return comparison.GetMergeBaseCommit().GetSHA(), commits, nil
}
