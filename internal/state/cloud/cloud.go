// Package cloud configures the AWS SDK.
package cloud

import (
	"cmp"
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
)

// Config returns the usual AWS settings for a service, such as "S3". What getenv
// gives comes first; the SDK's own chain (profiles, SSO, roles) does the rest.
func Config(ctx context.Context, service string, getenv func(string) string) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(getenv("AWS_REGION")),
		config.WithDefaultRegion("us-east-1"),
		config.WithBaseEndpoint(cmp.Or(getenv("AWS_ENDPOINT_URL_"+service), getenv("AWS_ENDPOINT_URL"))),
	}
	id := getenv("AWS_ACCESS_KEY_ID")
	if id != "" {
		options = append(options, config.WithCredentialsProvider(
			credentials.NewStaticCredentialsProvider(id, getenv("AWS_SECRET_ACCESS_KEY"), getenv("AWS_SESSION_TOKEN"))))
	}
	if getenv("AWS_EC2_METADATA_DISABLED") == "true" {
		options = append(options, config.WithEC2IMDSClientEnableState(imds.ClientDisabled))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return cfg, fmt.Errorf("load the AWS settings: %w", err)
	}
	return cfg, nil
}
