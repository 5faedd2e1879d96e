package dev.weft.cli.keygen;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.CommandException;
import dev.weft.cli.Terminal;
import dev.weft.nats.auth.Login;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Hashes a secret, which it takes from no argument and shows in no error. */
@Command(
        name = "passwd",
        description =
                "Read a password or token from the terminal or standard input, and print its hash for nats-users.")
public final class PasswdCommand implements Runnable {
    private static final int MAX_READ = 4096;

    @Spec
    private CommandSpec spec = CommandSpec.create();

    /** Picocli's own error would repeat them. */
    @Parameters(hidden = true)
    private List<String> arguments = new ArrayList<>();

    @Override
    public void run() {
        if (!arguments.isEmpty()) {
            throw CommandException.usage(
                    "Other users can see a command's arguments. Run 'weft passwd' with none, and type the secret or pipe it in.");
        }
        try {
            String secret = Terminal.isStandardInput() ? ask() : oneLine(System.in.readNBytes(MAX_READ));
            spec.commandLine().getOut().println(Login.hash(secret));
        } catch (CharacterCodingException e) {
            throw CommandException.failure(
                    "The secret is not UTF-8 text, so no client could send it. Choose another.", e);
        } catch (IOException | IllegalStateException e) {
            throw CommandException.failure("Cannot read the secret: " + e.getMessage() + ". Pipe it in.", e);
        } catch (IllegalArgumentException e) {
            throw CommandException.failure(String.valueOf(e.getMessage()), e);
        }
    }

    /** The JDK's console would do only if standard output were the terminal too. */
    private String ask() throws IOException {
        try (var terminal = Terminal.open()) {
            terminal.echo(false);
            String secret = prompt("Password or token: ");
            if (!secret.isEmpty() && !secret.equals(prompt("Once more: "))) {
                throw CommandException.failure("The two differ. Try again.");
            }
            return secret;
        }
    }

    private String prompt(String question) throws IOException {
        spec.commandLine().getErr().append(question).flush();
        var line = new ByteArrayOutputStream();
        for (int next = System.in.read();
                next >= 0 && next != '\n' && line.size() < MAX_READ;
                next = System.in.read()) {
            line.write(next);
        }
        spec.commandLine().getErr().println();
        return oneLine(line.toByteArray());
    }

    /** Without what an editor or {@code echo} puts around it. */
    private static String oneLine(byte[] bytes) throws CharacterCodingException {
        String text =
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceAll("^\uFEFF|\\r?\\n\\z", "");
        if (text.chars().anyMatch(Character::isISOControl)) {
            throw CommandException.failure(
                    "The secret has several lines or a control character. Give one line of text.");
        }
        return text;
    }
}
