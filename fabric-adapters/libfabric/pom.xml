<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weft-fabric-libfabric</artifactId>
  <description>The ofi:// fabric: InfiniBand, RoCE, EFA and Omni-Path through libfabric.</description>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <weft.test.flags>--enable-native-access=ALL-UNNAMED</weft.test.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fabric-spi</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fabric-tcp</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-fabric-tck</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The adapter must overrule these. -->
          <environmentVariables>
            <FI_OFI_RXM_BUFFER_SIZE>8192</FI_OFI_RXM_BUFFER_SIZE>
            <FI_OFI_RXM_EAGER_LIMIT>8192</FI_OFI_RXM_EAGER_LIMIT>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- The tests run again on the libfabric 2.x whose file WEFT_LIBFABRIC_2 names. .ci/run -Dextended installs one. -->
      <id>extended</id>
      <activation>
        <property><name>extended</name></property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>libfabric-2</id>
                <goals><goal>test</goal></goals>
                <configuration>
                  <reportNameSuffix>libfabric-2</reportNameSuffix>
                  <systemPropertyVariables>
                    <weft.test.libfabric.major>2</weft.test.libfabric.major>
                  </systemPropertyVariables>
                  <environmentVariables>
                    <!-- So that it reaches the JVMs that the tests start, too. -->
                    <JAVA_TOOL_OPTIONS>-Dweft.libfabric="${env.WEFT_LIBFABRIC_2}"</JAVA_TOOL_OPTIONS>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
