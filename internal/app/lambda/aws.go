package lambda

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/lensgate/lensgate/internal/state/cloud"
)

var secretNames = []string{
	"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "LENSGATE_HEADERS",
	"GITHUB_TOKEN", "GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET",
	"GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET", "GITEA_TOKEN", "GITEA_WEBHOOK_SECRET",
}

// loadSecrets adds the members of the JSON object that LENSGATE_SECRET names to
// this invocation's environment.
func (inv *invocation) loadSecrets(ctx context.Context) error {
	id := inv.env.Get("LENSGATE_SECRET")
	if id == "" {
		return nil
	}
	text, err := inv.readSecret(ctx, id)
	if err != nil {
		return fmt.Errorf("read the secret %s: %w", id, err)
	}
	var secrets map[string]any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&secrets) != nil { // The error is not passed on, since it could quote the secret.
		return fmt.Errorf("the secret %s must be a JSON object with some of %s", id, strings.Join(secretNames, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if !slices.Contains(secretNames, name) {
			return fmt.Errorf("the secret %s has a member that is none of %s", id, strings.Join(secretNames, ", "))
		}
		inv.env = append(inv.env, fmt.Sprint(name, "=", secrets[name]))
	}
	return nil
}

// readSecret takes an SSM parameter's ARN or path, or else a Secrets Manager id.
func (inv *invocation) readSecret(ctx context.Context, id string) (string, error) {
	if strings.HasPrefix(id, "/") || strings.Contains(id, ":ssm:") {
		cfg, err := cloud.Config(ctx, "SSM", inv.env.Get)
		if err != nil {
			return "", err
		}
		out, err := ssm.NewFromConfig(cfg).GetParameter(ctx, &ssm.GetParameterInput{Name: &id, WithDecryption: aws.Bool(true)})
		if err != nil {
			return "", err
		}
		return aws.ToString(out.Parameter.Value), nil
	}
	cfg, err := cloud.Config(ctx, "SECRETS_MANAGER", inv.env.Get)
	if err != nil {
		return "", err
	}
	out, err := secretsmanager.NewFromConfig(cfg).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &id})
	if err != nil {
		return "", err
	}
	return aws.ToString(out.SecretString), nil
}

func (inv *invocation) queue(ctx context.Context) (*sqs.Client, *string, error) {
	url := inv.env.Get("LENSGATE_QUEUE_URL")
	if url == "" {
		return nil, nil, errors.New("LENSGATE_QUEUE_URL is not set, so nothing can be queued")
	}
	cfg, err := cloud.Config(ctx, "SQS", inv.env.Get)
	return sqs.NewFromConfig(cfg), &url, err
}

func (inv *invocation) enqueue(ctx context.Context, m message) error {
	client, url, err := inv.queue(ctx)
	if err != nil {
		return err
	}
	m.Version = messageVersion
	body, err := json.Marshal(m)
	if err == nil {
		_, err = client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: url, MessageBody: aws.String(string(body))})
	}
	return err
}

// retrySoon brings a failed message back before its long visibility timeout ends.
func (inv *invocation) retrySoon(ctx context.Context, receipt string, after time.Duration) {
	client, url, err := inv.queue(ctx)
	if err != nil {
		return
	}
	_, _ = client.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{
		QueueUrl: url, ReceiptHandle: &receipt, VisibilityTimeout: int32(after.Seconds()),
	})
}
