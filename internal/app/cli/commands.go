package cli

import "github.com/spf13/cobra"

// addCommands lists every command, by the heading that --help shows it under.
func (c *cli) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Every day",
		c.reviewCommand(),
		c.showCommand(),
		c.applyCommand(),
		c.waiveCommand(),
		c.gateCommand(),
		c.serveCommand(),
	)
	group("Setting up",
		c.initCommand(),
		c.doctorCommand(),
		c.versionCommand(),
	)
	group("Reading a change",
		c.diffCommand(),
		c.regionsCommand(),
		c.historyCommand(),
		c.notesCommand(),
	)
	group("Steering a review",
		c.doneCommand(),
		c.waitCommand(),
		c.stopCommand(),
		c.answerCommand(),
		c.modeCommand(),
		c.unparkCommand(),
		c.closeCommand(),
	)
	group("Measuring and upkeep",
		c.backtestCommand(),
		c.evalCommand(),
		c.statsCommand(),
		c.learnCommand(),
		c.usageCommand(),
		c.pruneCommand(),
	)
	group("Run by other programs",
		c.ciCommand(),
		c.mcpCommand(),
		c.prePushCommand(),
	)
	root.SetHelpCommandGroupID("Setting up")
	root.SetCompletionCommandGroupID("Setting up")
}
