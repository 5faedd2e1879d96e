package dev.weft.cli.stream;

import picocli.CommandLine.Command;

@Command(
        name = "stream",
        description = "Keep messages on disk, and read them again.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            AddCommand.class,
            EditCommand.class,
            ApplyCommand.class,
            ListCommand.class,
            InfoCommand.class,
            ReadCommand.class,
            ConsumeCommand.class,
            ConsumersCommand.class,
            PauseCommand.class,
            ResumeCommand.class,
            ResetCommand.class,
            DeadLettersCommand.class,
            RedriveCommand.class,
            DeleteCommand.class,
            PurgeCommand.class,
            RemoveCommand.class,
            ForgetCommand.class,
            ResolveCommand.class,
            BackupCommand.class,
            RestoreCommand.class
        })
public final class StreamCommand {}
