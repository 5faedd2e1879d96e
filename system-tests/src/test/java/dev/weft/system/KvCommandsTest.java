package dev.weft.system;

import static dev.weft.system.Typist.fail;
import static dev.weft.system.Typist.succeed;
import static dev.weft.system.Typist.type;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code weft kv} as people type it. */
class KvCommandsTest {
    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void aValueIsPutWatchedAndRead() {
        Host host = withBucket("");
        assertThat(succeed(host, "kv put flags dark.mode on").output()).isEqualTo("1\n");
        Child watch = type(host, "kv watch flags --count 2").awaitOutput("1 put dark.mode on\n");
        type(host, "kv put flags motd")
                .tell("two")
                .tell("9 put lines")
                .endInput()
                .awaitSuccess();

        assertThat(watch.awaitSuccess().output()).hasLineCount(2).contains("2 put motd two");
        assertThat(succeed(host, "kv get flags dark.mode").output()).isEqualTo("on\n");
        assertThat(fail(host, "kv get flags other", 1)).contains("'other' has no value");
    }

    @Test
    @Extended
    void keysAreCreatedComparedDeletedAndExpire() {
        Host host = withBucket(" --history 5");
        succeed(host, "kv create flags lock ann --ttl 1s");
        succeed(host, "kv create flags a one");
        assertThat(fail(host, "kv create flags a again", 1)).contains("revision 2");
        assertThat(fail(host, "kv put flags a stale --if-revision 1", 1)).contains("2");
        assertThat(succeed(host, "kv put flags a two --if-revision 2").output()).isEqualTo("3\n");
        assertThat(succeed(host, "kv get flags a --json").output()).contains("\"revision\":3", "\"text\":\"two\"");
        Wait.patiently("the lock's end")
                .until(() -> succeed(host, "kv keys flags").output().equals("a\n"));

        succeed(host, "kv delete flags a --if-revision 3");
        assertThat(succeed(host, "kv history flags a").output()).isEqualTo("2 put a one\n3 put a two\n4 delete a\n");
        succeed(host, "kv delete flags a --purge");
        assertThat(succeed(host, "kv history flags a").output()).isEqualTo("5 delete a\n");

        succeed(host, "stream add orders --subjects orders.>");
        assertThat(succeed(host, "kv list").output()).hasLineCount(2).containsPattern("flags .* 1 +5 +none");
        assertThat(fail(host, "kv put flags a..b x", 1)).contains("A key is");
        assertThat(fail(host, "kv add a.b", 2)).contains("'a.b'");
        succeed(host, "kv remove flags");
        assertThat(fail(host, "kv get flags a", 1)).contains("no bucket 'flags'");
    }

    private Host withBucket(String options) {
        Host host = lab.localHost();
        host.broker("--data", "data").awaitLog("ready");
        assertThat(succeed(host, "kv add flags" + options).errors()).contains("flags is ready");
        return host;
    }
}
