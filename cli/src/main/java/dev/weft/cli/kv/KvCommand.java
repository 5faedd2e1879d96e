package dev.weft.cli.kv;

import picocli.CommandLine.Command;

@Command(
        name = "kv",
        description = "Keep values under keys, in buckets on disk.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            AddCommand.class,
            ListCommand.class,
            PutCommand.class,
            CreateCommand.class,
            GetCommand.class,
            DeleteCommand.class,
            HistoryCommand.class,
            KeysCommand.class,
            WatchCommand.class,
            RemoveCommand.class
        })
public final class KvCommand {}
