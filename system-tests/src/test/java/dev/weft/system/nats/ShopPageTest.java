package dev.weft.system.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Browser;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The shop's Node service and its page, as the script starts them. */
@Order(1)
@Extended
class ShopPageTest {
    private static final Path SHOP = Lab.ROOT.resolve("examples/shop");

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    void anOrderFromThePageIsTakenByJavaAndRewardedByNode() {
        Prerequisites.require(
                Files.exists(SHOP.resolve("loyalty/node_modules")), "'npm ci' has not run in " + SHOP + "/loyalty");
        Host host = lab.localHost();
        var browser = new Browser(host, lab.file("chromium"));
        Child script = host.with("PORT", "0").with("PAGE_PORT", "0").start("run", List.of(SHOP + "/run", "--nats"));
        try {
            script.awaitOutput("Ctrl-C stops it");
            browser.open(script.output().replaceAll("(?s).*page is at (\\S+).*", "$1"));
            browser.awaitText("#status", "Connected");

            browser.click("button");
            browser.awaitText("#status", "That makes 900 cents");
            browser.awaitText("#events", "events.placed", "events.shipped", "{\"customer\":\"ann\",\"points\":9}");

            String url = script.output().replaceAll("(?s).*--url (\\S+).*", "$1");
            Host shop = host.with("WEFT_URL", url);
            shop.weft("pub", "events.placed", "<b>no order</b>").awaitSuccess();
            browser.awaitText("#events", "<b>no order</b>");
            script.awaitOutput("An order has got no points");

            browser.click("button");
            browser.awaitText("#events", "\"points\":18}");
            assertThat(browser.complaints()).isEmpty();
        } finally {
            browser.quit();
            script.signal("TERM").awaitSuccess();
        }
    }
}
