// Command lambda is lensgate as an AWS Lambda function; see template.yaml.
package main

import (
	"os"

	"github.com/lensgate/lensgate/internal/app/lambda"
)

func main() { os.Exit(lambda.Main()) }
