package anthropic

import (
	"cmp"
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/lensgate/lensgate/internal/state/cloud"
)

// Bedrock is the AWS account and region through which Claude is called.
type Bedrock struct{ config aws.Config }

// NewBedrock reads the usual AWS settings. With a key, that is sent in place of a signature.
func NewBedrock(ctx context.Context, key string, getenv func(string) string) (*Bedrock, error) {
	config, err := cloud.Config(ctx, "BEDROCK_RUNTIME", getenv)
	if err != nil {
		return nil, err
	}
	if key != "" {
		config.AuthSchemePreference = []string{"httpBearerAuth"}
		config.BearerAuthTokenProvider = bedrock.NewStaticBearerTokenProvider(key)
	}
	return &Bedrock{config}, nil
}

// Address returns the endpoint that the settings name, or else the region's.
func (b *Bedrock) Address() string {
	return cmp.Or(aws.ToString(b.config.BaseEndpoint), "https://bedrock-runtime."+b.config.Region+".amazonaws.com")
}

func (b *Bedrock) option() option.RequestOption { return bedrock.WithConfig(b.config) }
