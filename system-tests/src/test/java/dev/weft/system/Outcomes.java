package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.services.Service;

/** Assertions that several tests share. */
final class Outcomes {
    private Outcomes() {}

    /** A message goes from one host to the other, which may be the same. */
    static void assertDelivers(Host from, Host to) {
        Child subscriber = to.sub("check", "--count", "1");
        from.weft("pub", "check", "it works").awaitSuccess();
        assertThat(subscriber.awaitSuccess().output()).isEqualTo("it works\n");
    }

    /** The service ends because the SDK signalled an error for one of these reasons. */
    static void assertSdkError(Child service, String... reasons) {
        assertThat(service.awaitExit())
                .as("exit status of %s: %s", service, service.errors())
                .isEqualTo(Service.SDK_ERROR);
        assertThat(service.errors()).containsPattern("(?m)^(" + String.join("|", reasons) + "): \\S");
        assertNoStackTrace(service);
    }

    /** The process fails with this status and a single line, which is returned. */
    static String onlyErrorLine(Child process, int status) {
        assertThat(process.awaitExit())
                .as("exit status of %s: %s", process, process.errors())
                .isEqualTo(status);
        assertThat(process.errors().lines()).as("standard error of %s", process).hasSize(1);
        assertThat(process.errors()).doesNotContain("Exception");
        return process.errors().strip();
    }

    static void assertNoStackTrace(Child process) {
        assertThat(process.errors()).as("standard error of %s", process).doesNotContain("\tat ");
    }
}
