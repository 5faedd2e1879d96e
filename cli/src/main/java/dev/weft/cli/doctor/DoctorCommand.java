package dev.weft.cli.doctor;

import dev.weft.cli.BrokerOptions;
import dev.weft.cli.ClientOptions;
import dev.weft.cli.doctor.Finding.Status;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Platform;
import dev.weft.server.Setting;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Works out which broker is meant, has it examined, and prints what was found. */
@Command(
        name = "doctor",
        description = "Check this host, its broker and its peers, and print the fix for each finding.",
        footer =
                "%nGive it the options, variables and file that the broker has. It changes nothing, and exits 1 if a check fails.")
public final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "A broker that should be running. Default: the one in --dir, or WEFT_URL.")
    private @Nullable String url;

    @Option(names = "--json", description = "Write an array of objects: check, status, detail, fix and command.")
    private boolean json;

    @Mixin
    private BrokerOptions broker = new BrokerOptions();

    @Override
    public Integer call() {
        Map<String, String> flags = broker.given();
        Configuration configuration = Configuration.read(flags, System.getenv());
        var all = new ArrayList<>(List.of(configuration.finding()));
        Setup setup = configuration.setup();
        if (setup == null) {
            all.add(JvmCheck.judge(Jvm.current(), 0));
            all.add(Finding.notChecked("all-others", "They take valid settings."));
        } else {
            all.addAll(examine(setup, flags.containsKey(Setting.DIR.key())));
        }
        var findings = new Findings(all);
        PrintWriter out = spec.commandLine().getOut();
        out.print(json ? findings.json() : findings.text());
        out.flush();
        spec.commandLine().getErr().println(findings.summary());
        return findings.count(Status.FAILURE) == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    private List<Finding> examine(Setup setup, boolean directoryFlag) {
        String own = "ipc://" + setup.directory();
        boolean directoryNamed =
                directoryFlag || !own.equals(Platform.current().defaultUrl().toString());
        boolean urlNamed = url != null
                || (!directoryNamed
                        && !System.getenv().getOrDefault("WEFT_URL", "").isBlank());
        WeftOptions options =
                urlNamed ? ClientOptions.at(url) : WeftOptions.defaults().withUrls(own);
        // A broker's TLS directory need not hold a client's files, and shared memory has no use for them.
        if (setup.tlsDir() != null && !options.urls().matches("ipc://[^,]*")) {
            options = options.withTlsDir(setup.tlsDir());
        }
        if (!urlNamed) {
            return new Examination(setup, options, false).ofBrokersHost();
        }
        FabricUrl first = FabricUrl.parse(options.urls().split(",", -1)[0]);
        if (first.scheme().equals("ipc")) {
            Setup there =
                    directoryNamed ? setup : setup.in(Path.of(first.address()).normalize());
            return new Examination(there, options, true).ofBrokersHost();
        }
        var examination = new Examination(setup, options, true);
        return directoryNamed || setup.networked() ? examination.ofBrokersHost() : examination.ofClientsHost();
    }
}
