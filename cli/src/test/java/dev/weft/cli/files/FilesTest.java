package dev.weft.cli.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.cli.CommandException;
import dev.weft.cli.files.Note.Kind;
import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import reactor.core.Disposable;

/** The two commands on a broker in this JVM. Where one end has to misbehave, the test plays it through the SDK. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FilesTest {
    private static final int MAX_MESSAGE = 300_000;
    private static final byte[] HELLO = {'h', 'e', 'l', 'l', 'o'};

    private static Broker broker;
    private static Weft weft;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final String transfer = Note.newId();
    private final String subject = "test-" + Note.newId();

    @TempDir
    private Path root;

    private Path inbox;

    @BeforeAll
    static void startBroker() {
        broker = Broker.start(BrokerSettings.named("north")
                .withInsecure()
                .withMaxMessage(MAX_MESSAGE)
                .withMemoryBudget(16 << 20)
                .withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0"))));
        weft = Weft.connect(broker.urls().getFirst().toString());
    }

    @AfterAll
    static void stopBroker() {
        weft.close();
        broker.close();
    }

    @BeforeEach
    void makeInbox() throws IOException {
        inbox = Files.createDirectory(root.resolve("inbox"));
    }

    @AfterEach
    void stopCommands() {
        threads.shutdownNow();
        threads.close();
    }

    @Test
    void filesLargerThanTheBrokersMemoryOrEmptyReachEveryReceiver() throws Exception {
        var bytes = new byte[20_000_001];
        new Random(1).nextBytes(bytes);
        Path large = Files.write(root.resolve("größer als 16 MiB"), bytes);
        Path empty = Files.createFile(root.resolve(".empty"));
        Path other = Files.createDirectory(root.resolve("other"));
        Files.writeString(other.resolve("empty"), "old");
        Future<?> first = receive("--count", "2");
        Future<?> second = start(new ReceiveCommand(), other.toString(), "--count", "2", "--overwrite");

        send(large, "--receivers", "2").get();
        send(empty, "--receivers", "2", "--as", "empty").get();

        for (Path directory : List.of(inbox, other)) {
            assertThat(Files.mismatch(large, directory.resolve(large.getFileName())))
                    .isEqualTo(-1);
            assertThat(directory.resolve("empty")).isEmptyFile();
            assertThat(directory.toFile().list()).hasSize(2);
        }
        first.get();
        second.get();
    }

    @Test
    void senderFailsWithTooFewReceiversWhoThenWaitForTheNext() throws Exception {
        Path file = Files.write(root.resolve("file"), HELLO);
        assertFails(send(file, "--wait", "100ms"), "No receiver joined");
        Future<?> receiver = receive();

        assertFails(send(file, "--receivers", "2", "--wait", "1s"), "nothing was sent");
        send(file).get();

        receiver.get();
        assertThat(inbox.resolve("file")).hasBinaryContent(HELLO);
    }

    @Test
    void senderNamesThoseThatRefuseFallSilentOrHaveAnotherChecksumAndServesTheRest() throws Exception {
        Path file = Files.write(root.resolve("file"), HELLO);
        Future<?> willing = receive("--name", "willing");
        Future<?> refusing = start(new ReceiveCommand(), root.toString(), "--name", "refusing");
        Future<?> sender = send(file, "--receivers", "4", "--timeout", "2s");

        String answers = subject + "."
                + Note.of(weft.subscribe(subject + ".offers").blockFirst()).id() + ".answers";
        weft.publish(answers, new Note(Kind.RECEIVING, Note.newId(), "si\nlent", 0, "").payload())
                .block();
        weft.publish(answers, new Note(Kind.STORED, Note.newId(), "wrong", 5, "00").payload())
                .block();

        assertFails(
                sender,
                "3 of 4",
                "'refusing': ",
                "--overwrite",
                "'si\\u000alent': It fell silent",
                "'wrong': It has another");
        assertFails(refusing, "exists");
        willing.get();
        assertThat(inbox.resolve("file")).hasBinaryContent(HELLO);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escaped", "a/b", "..", ".profile", "-rf", "a\\b", "a\033[2Jb", "a\0b", ""})
    void receiverRefusesANameThatIsNotAPlainFiles(String name) {
        Future<?> receiver = receive();

        assertThat(offer(name, 5).kind()).isEqualTo(Kind.FAILED);

        assertFails(receiver, "--as NAME");
        assertThat(inbox).isEmptyDirectory();
        assertThat(root.toFile().list()).containsExactly("inbox");
    }

    @Test
    void receiverRefusesWhatItsDiskCannotHold() {
        Future<?> receiver = receive();
        assertThat(offer("file", 1L << 59).detail()).contains("Make room");
        assertFails(receiver, "Make room");
    }

    @ParameterizedTest
    @CsvSource({"5, 0, checksum", "10, 0, missing", "10, 5, missing", "4, 0, More came"})
    void receiverKeepsNothingOfAFileThatIsNotWhole(long size, long position, String complaint) {
        Future<?> receiver = receive();
        offer("file", size);

        publish(Kind.PIECE, position, "", ByteBuffer.wrap(HELLO));
        publish(Kind.END, size, "00");

        assertFails(receiver, complaint);
        assertThat(inbox).isEmptyDirectory();
    }

    @Test
    void receiverGivesUpASenderThatFallsSilent() {
        Future<?> receiver = receive("--timeout", "2s");
        offer("file", 10);

        publish(Kind.PIECE, 0, "", ByteBuffer.wrap(HELLO));

        assertFails(receiver, "after 5 of 10 bytes");
        assertThat(inbox).isEmptyDirectory();
    }

    @Test
    void fileThatAppearsDuringTheTransferIsNotOverwritten() throws IOException, NoSuchAlgorithmException {
        Future<?> receiver = receive();
        offer("file", 5);
        Files.writeString(inbox.resolve("file"), "mine");

        publish(Kind.PIECE, 0, "", ByteBuffer.wrap(HELLO));
        publish(
                Kind.END,
                5,
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(HELLO)));

        assertFails(receiver, "exists");
        assertThat(inbox.resolve("file")).hasContent("mine");
        assertThat(inbox.toFile().list()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hell", "hello, world"})
    void fileThatChangesWhileItIsReadIsNotSentAsIfItWereWhole(String changed) throws IOException {
        Path file = Files.write(root.resolve("file"), HELLO);
        try (var original = new Original(file)) {
            original.read(2);
            Files.writeString(file, changed);

            assertThatThrownBy(() -> List.of(original.read(3), original.read(3)))
                    .hasMessageContaining("changed");
        }
    }

    @Test
    void progressShowsShareRateAndTimeLeft() {
        assertThat(ProgressBar.line(1 << 20, 4 << 20, 2_000_000_000L))
                .isEqualTo("[#####---------------]  25% of 4.0 MiB, 512 KiB/s, 6 s left");
        assertThat(ProgressBar.line(0, 0, 0)).isEqualTo("[####################] 100% of 0 B");
    }

    /** Offers a file until a receiver answers, and returns that answer. */
    private Note offer(String name, long size) {
        Messages answers = weft.subscribe(subject + "." + transfer + ".answers");
        Disposable offers = answers.active()
                .then(weft.publish(subject + ".offers", HELLO))
                .then(Note.repeat(weft, subject + ".offers", () -> new Note(Kind.OFFER, transfer, name, size, "")))
                .subscribe();
        Message answer = answers.blockFirst();
        offers.dispose();
        return Note.of(answer);
    }

    private void publish(Kind kind, long bytes, String detail, ByteBuffer... body) {
        weft.publish(subject + "." + transfer + ".pieces", new Note(kind, transfer, "", bytes, detail).payload(body))
                .block();
    }

    private Future<?> send(Path file, String... options) {
        return start(new SendCommand(), file.toString(), options);
    }

    private Future<?> receive(String... options) {
        return start(new ReceiveCommand(), inbox.toString(), options);
    }

    private Future<?> start(Runnable command, String path, String... options) {
        var arguments = new ArrayList<>(List.of(
                path, "--subject", subject, "--url", broker.urls().getFirst().toString()));
        arguments.addAll(List.of(options));
        return threads.submit(CommandLine.populateCommand(command, arguments.toArray(String[]::new)));
    }

    private static void assertFails(Future<?> command, String... words) {
        assertThatThrownBy(command::get)
                .cause()
                .isInstanceOf(CommandException.class)
                .hasMessageContainingAll(words);
    }
}
