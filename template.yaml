AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: lensgate, which reviews changes on demand and on the webhooks of GitHub, GitLab, Gitea and Forgejo. See docs/lambda.md.

Parameters:
  Repositories:
    Type: String
    Description: The repositories to serve, such as acme/*,other/tool,gitlab:acme/**,gitea:acme/*
    MinLength: 3
  WorkerSecret:
    Type: String
    Description: ARN of a Secrets Manager secret or an SSM parameter, holding JSON with OPENAI_API_KEY or ANTHROPIC_API_KEY (Bedrock needs neither), and for each forge its token, which is GITLAB_TOKEN, GITEA_TOKEN, and GITHUB_TOKEN or else GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY
    AllowedPattern: ^arn:[^:]+:(secretsmanager|ssm):.+
  WebhookSecret:
    Type: String
    Description: ARN of another, holding JSON with any of GITHUB_WEBHOOK_SECRET, GITLAB_WEBHOOK_SECRET and GITEA_WEBHOOK_SECRET
    AllowedPattern: ^arn:[^:]+:(secretsmanager|ssm):.+
  Model: {Type: String, Default: "", Description: "The model's name, if not each repository's choice"}
  ModelUrl: {Type: String, Default: "", Description: The address of an OpenAI-compatible server}
  AnthropicUrl: {Type: String, Default: "", Description: "The address of a server with Anthropic's API"}
  ModelApi:
    Type: String
    Default: ""
    Description: By default, the key decides. With bedrock, the worker's role may call Claude, and Model names which
    AllowedValues: ["", chat, responses, anthropic, bedrock]
  GitHubApiUrl: {Type: String, Default: "https://api.github.com"}
  GitLabUrl: {Type: String, Default: "https://gitlab.com"}
  GiteaUrl: {Type: String, Default: "", Description: The address of a Gitea or a Forgejo}
  SharedConfig: {Type: String, Default: "", Description: "OWNER/REPOSITORY/PATH@REF of a config for every repository"}
  Comments:
    Type: String
    Default: "false"
    Description: Post findings as threads with suggestions, keep one summary comment, and answer commands
    AllowedValues: ["false", "true"]
  MaxSpend: {Type: String, Default: "", Description: "US dollars for one review, in place of each repository's cap"}
  DailyCap: {Type: String, Default: "100", Description: US dollars a day overall; empty for no cap}
  MonthlyCap: {Type: String, Default: "1000", Description: US dollars a month overall}
  RepositoryDailyCap: {Type: String, Default: "", Description: US dollars a day for each repository}
  RepositoryMonthlyCap: {Type: String, Default: "", Description: US dollars a month for each repository}
  Workers: {Type: Number, Default: 5, MinValue: 2, MaxValue: 1000, Description: The most queued reviews that run at once}
  Concurrency:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Executions to reserve for reviews, at least Workers, with 20 more for webhooks. 0 reserves none, as a new account must
  LogDays: {Type: Number, Default: 30, AllowedValues: [7, 14, 30, 90, 365]}

Conditions:
  UsesBedrock: !Equals [!Ref ModelApi, bedrock]
  Reserves: !Not [!Equals [!Ref Concurrency, 0]]

Globals:
  Function:
    CodeUri: cmd/lambda
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [arm64]
    Environment:
      Variables:
        LENSGATE_QUEUE_URL: !Ref Queue
        LENSGATE_REPOSITORIES: !Ref Repositories

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      # Reports and decisions never expire here: only lensgate prune knows which may go.
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, Prefix: answers/, ExpirationInDays: 14}
          - {Status: Enabled, Prefix: index/, ExpirationInDays: 30}
          - {Status: Enabled, Prefix: jobs/, ExpirationInDays: 14}
          - {Status: Enabled, Prefix: patches/, ExpirationInDays: 14}
          - {Status: Enabled, Prefix: spend/, ExpirationInDays: 400}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": false}}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 5400 # six times the worker's timeout
      # Three attempts, then two chances to publish the failed check.
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  # Open to the internet, so it can do nothing but read its secret and queue.
  Webhook:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      MemorySize: 512
      Timeout: 9
      ReservedConcurrentExecutions: !If [Reserves, 20, !Ref AWS::NoValue]
      FunctionUrlConfig: {AuthType: NONE}
      LoggingConfig: {LogGroup: !Ref Logs}
      Environment:
        Variables:
          LENSGATE_SECRET: !Ref WebhookSecret
      Policies:
        - Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: "sqs:SendMessage", Resource: !GetAtt Queue.Arn}
            - {Effect: Allow, Action: ["secretsmanager:GetSecretValue", "ssm:GetParameter"], Resource: !Ref WebhookSecret}

  Worker:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile, WorkingDirectory: .}
    Properties:
      MemorySize: 1024
      Timeout: 900
      ReservedConcurrentExecutions: !If [Reserves, !Ref Concurrency, !Ref AWS::NoValue]
      EphemeralStorage: {Size: 4096}
      RecursiveLoop: Allow # a long review queues its own continuation, and bounds that itself
      LoggingConfig: {LogGroup: !Ref Logs}
      Environment:
        Variables:
          GOMEMLIMIT: 800MiB
          GITHUB_API_URL: !Ref GitHubApiUrl
          GITLAB_SERVER_URL: !Ref GitLabUrl
          GITEA_SERVER_URL: !Ref GiteaUrl
          OPENAI_BASE_URL: !Ref ModelUrl
          ANTHROPIC_BASE_URL: !Ref AnthropicUrl
          LENSGATE_API: !Ref ModelApi
          LENSGATE_MODEL: !Ref Model
          LENSGATE_STORE: !Sub s3://${Bucket}
          LENSGATE_SECRET: !Ref WorkerSecret
          LENSGATE_SHARED_CONFIG: !Ref SharedConfig
          LENSGATE_COMMENTS: !Ref Comments
          LENSGATE_MAX_SPEND: !Ref MaxSpend
          LENSGATE_DAILY_CAP: !Ref DailyCap
          LENSGATE_MONTHLY_CAP: !Ref MonthlyCap
          LENSGATE_REPOSITORY_DAILY_CAP: !Ref RepositoryDailyCap
          LENSGATE_REPOSITORY_MONTHLY_CAP: !Ref RepositoryMonthlyCap
      Policies:
        - Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: "s3:ListBucket", Resource: !GetAtt Bucket.Arn}
            - {Effect: Allow, Action: ["s3:GetObject", "s3:PutObject"], Resource: !Sub "${Bucket.Arn}/*"}
            - {Effect: Allow, Action: "s3:DeleteObject", Resource: !Sub "${Bucket.Arn}/changes/*/leases/*"}
            - {Effect: Allow, Action: ["sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility", "sqs:GetQueueAttributes"], Resource: !GetAtt Queue.Arn}
            - {Effect: Allow, Action: ["secretsmanager:GetSecretValue", "ssm:GetParameter"], Resource: !Ref WorkerSecret}
            - !If
              - UsesBedrock
              - Effect: Allow
                Action: bedrock:InvokeModelWithResponseStream
                Resource:
                  # An inference profile passes calls on to the model in other regions.
                  - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/anthropic.*
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*.anthropic.*
              - !Ref AWS::NoValue

  # Not under Events, for which SAM would grant access to every queue in the account.
  WorkerQueue:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref Worker
      EventSourceArn: !GetAtt Queue.Arn
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: !Ref Workers}

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  Alerts:
    Type: AWS::SNS::Topic

  DeadLetterAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A job could not even be ended with a failed check.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alerts]

Outputs:
  WebhookUrl: {Value: !GetAtt WebhookUrl.FunctionUrl}
  Function: {Description: Invoke this for a review on demand., Value: !Ref Worker}
  Store: {Description: For lensgate --store., Value: !Sub "s3://${Bucket}"}
  Alerts: {Description: Subscribe to this topic., Value: !Ref Alerts}
