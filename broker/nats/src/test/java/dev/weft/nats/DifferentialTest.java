package dev.weft.nats;

import static dev.weft.nats.RawClient.publish;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends the same random sessions to Weft and to the nats-server on the PATH. */
class DifferentialTest {
    private static final List<String> SUBJECTS =
            List.of("a", "a.b", "a.c", "a.b.c", "b", "in.1", "a.*", "a.x>", "a..b");
    private static final List<String> PATTERNS =
            List.of("a", "a.b", "a.*", "a.>", "*", "*.b", ">", "in.1", "a.x>", "a.>.b", "a.");
    private static final List<String> BLOCKS =
            List.of("", "NATS/1.0|A: 1|b: 2|A: 3||", "NATS/1.0 404 Not here||", "NATS/1.0|x: ||", "odd");

    @Test
    void bothGiveTheSameAnswers(@TempDir Path data) throws IOException {
        try (var server = new NatsServer(data);
                Site site = new Site().start()) {
            server.assertSameAnswers(site, 60, DifferentialTest::play);
        }
    }

    /** Each seed has subjects of its own. A group has one member, so that no choice is left to chance. */
    private static List<String> play(int seed, String address) {
        var random = new SplittableRandom(seed);
        var transcript = new ArrayList<String>();
        var clients = new ArrayList<RawClient>();
        var takeHeaders = new ArrayList<Boolean>();
        for (int i = 0; i < 3; i++) {
            boolean headers = random.nextInt(4) > 0;
            takeHeaders.add(headers);
            clients.add(new RawClient(address)
                    .connect("'verbose':%s,'echo':%s,'headers':%s,'no_responders':%s"
                            .formatted(
                                    random.nextInt(4) == 0,
                                    random.nextInt(4) > 0,
                                    headers,
                                    headers && random.nextBoolean())));
            transcript.addAll(clients.get(i).flush());
        }
        for (int step = 0; step < 40; step++) {
            int sender = random.nextInt(clients.size());
            String operation = operation(random, "s" + seed + ".", step, takeHeaders.get(sender));
            transcript.add(sender + " sends " + operation);
            clients.get(sender).send(operation);
            for (int i = 0; i < clients.size(); i++) {
                int receiver = (sender + i) % clients.size();
                clients.get(receiver).flush().stream()
                        .map(answer -> receiver + " gets " + comparable(answer))
                        .sorted()
                        .forEach(transcript::add);
            }
        }
        clients.forEach(RawClient::close);
        return transcript;
    }

    private static String operation(SplittableRandom random, String prefix, int step, boolean takesHeaders) {
        int sid = random.nextInt(5);
        String target = prefix + pick(random, SUBJECTS) + (random.nextInt(3) == 0 ? " " + prefix + "in.1" : "");
        return switch (random.nextInt(10)) {
            case 0, 1 -> "SUB " + prefix + pick(random, PATTERNS) + " " + sid + "|";
            case 2 -> "sub\t" + prefix + pick(random, PATTERNS) + "  q" + step + " " + sid + "|";
            case 3 -> "UNSUB " + sid + (random.nextBoolean() ? "" : " " + random.nextInt(4)) + "|";
            case 4, 5 -> takesHeaders ? publish(target, pick(random, BLOCKS), "m" + step) : publish(target, "");
            default -> publish(target, "m" + step);
        };
    }

    /** Older servers do not name the subject that nobody heard, and each picks any of the subscriptions that match the reply. */
    private static String comparable(String answer) {
        return answer.contains("|NATS/1.0 503|") ? "503" : answer;
    }

    private static String pick(SplittableRandom random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
