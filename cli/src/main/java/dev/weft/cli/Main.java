package dev.weft.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.bench.BenchCommand;
import dev.weft.cli.demo.DemoCommand;
import dev.weft.cli.doctor.DoctorCommand;
import dev.weft.cli.files.ReceiveCommand;
import dev.weft.cli.files.SendCommand;
import dev.weft.cli.inspect.ClientsCommand;
import dev.weft.cli.inspect.DisconnectCommand;
import dev.weft.cli.inspect.LinksCommand;
import dev.weft.cli.inspect.SubscriptionsCommand;
import dev.weft.cli.inspect.TopCommand;
import dev.weft.cli.keygen.KeygenCommand;
import dev.weft.cli.keygen.PasswdCommand;
import dev.weft.cli.kv.KvCommand;
import dev.weft.cli.omx.OmxCommand;
import dev.weft.cli.stream.StreamCommand;
import dev.weft.client.WeftException;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import dev.weft.server.Logging;
import dev.weft.server.Spelling;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;
import reactor.core.Exceptions;

/** Parses the command line, runs the command, and turns whatever goes wrong into one line and an exit status. */
@Command(
        name = "weft",
        description = "A message broker for microservices, over shared memory and raw Ethernet.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        usageHelpWidth = 100,
        synopsisSubcommandLabel = "COMMAND")
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            BrokerCommand.class,
            PubCommand.class,
            SubCommand.class,
            TapCommand.class,
            RequestCommand.class,
            ReplyCommand.class,
            SendCommand.class,
            ReceiveCommand.class,
            StreamCommand.class,
            KvCommand.class,
            PeersCommand.class,
            TopCommand.class,
            ClientsCommand.class,
            DisconnectCommand.class,
            SubscriptionsCommand.class,
            LinksCommand.class,
            DoctorCommand.class,
            KeygenCommand.class,
            PasswdCommand.class,
            OmxCommand.class,
            DemoCommand.class,
            BenchCommand.class,
            CommandLine.HelpCommand.class);

    private Main() {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"weft " + (version == null ? "(not packaged)" : version)};
        }
    }

    public static void main(String[] arguments) {
        System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
        Logging.initialise();
        System.exit(run(new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), arguments));
    }

    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        try {
            requireDecoded(arguments);
            var commandLine = new CommandLine(new Main());
            commandsFor(arguments).forEach(commandLine::addSubcommand);
            if (arguments.length == 0) {
                commandLine.usage(err);
                return ExitCode.USAGE;
            }
            return commandLine
                    .setExpandAtFiles(false)
                    .setOut(out)
                    .setErr(err)
                    .setParameterExceptionHandler((error, _) -> report(error, err))
                    .setExecutionExceptionHandler((error, _, _) -> report(error, err))
                    .execute(arguments);
        } catch (CommandException | OutOfMemoryError e) {
            return report(e, err);
        }
    }

    /** Only the command that is named first, if one is: picocli takes longer to read them all than a publish takes. */
    private static List<Class<?>> commandsFor(String[] arguments) {
        for (Class<?> command : COMMANDS) {
            if (arguments.length > 0
                    && !arguments[0].equals("help")
                    && command.getAnnotation(Command.class).name().equals(arguments[0])) {
                return List.of(command);
            }
        }
        return COMMANDS;
    }

    /** The JVM replaces bytes that it cannot decode, and a message must not be sent other than it was given. */
    private static void requireDecoded(String[] arguments) {
        for (String argument : arguments) {
            if (argument.indexOf('\uFFFD') >= 0) {
                throw CommandException.usage(
                        "The argument " + Text.quoted(argument) + " is not text in the locale's"
                                + " encoding. Use UTF-8 with LC_ALL=C.UTF-8, and pass a binary body by --file or standard input.");
            }
        }
    }

    /** Writes the error's line, and returns its exit status. */
    static int report(Throwable thrown, PrintWriter err) {
        Throwable error = Exceptions.unwrap(thrown);
        String line = switch (error) {
            case ParameterException e ->
                describe(e) + ". See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
            case CommandException _, WeftException _, FabricException _ -> String.valueOf(error.getMessage());
            case OutOfMemoryError _ -> "Out of memory. Allow more, as in WEFT_JAVA_OPTS=-Xmx2g.";
            default -> "Unexpected " + error + origin(error) + ". Please report this.";
        };
        err.println("weft: " + Text.printable(line));
        return switch (error) {
            case ParameterException _ -> ExitCode.USAGE;
            case CommandException e -> e.exitStatus();
            default -> ExitCode.SOFTWARE;
        };
    }

    private static String describe(ParameterException error) {
        if (error instanceof UnmatchedArgumentException e && !e.getUnmatched().isEmpty()) {
            String written = e.getUnmatched().getFirst();
            CommandSpec command = e.getCommandLine().getCommandSpec();
            Set<String> known = (e.isUnknownOption() ? command.optionsMap() : command.subcommands()).keySet();
            if (!known.isEmpty()) {
                return "Unknown " + (e.isUnknownOption() ? "option " : "command ") + Text.quoted(written)
                        + ". The nearest is "
                        + Spelling.nearest(written.replaceFirst("(?s)=.*", ""), List.copyOf(known));
            }
        }
        return String.valueOf(error.getMessage());
    }

    private static String origin(Throwable error) {
        StackTraceElement[] trace = error.getStackTrace();
        return trace.length == 0 ? "" : " in " + trace[0];
    }
}
