<configuration>
  <!-- Standard output is an application's line to the recorder. -->
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>${LOG_PATTERN}</pattern>
    </encoder>
  </appender>
  <root level="INFO">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
