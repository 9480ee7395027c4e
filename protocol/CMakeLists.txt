sl_part(protocol
    SOURCES address.c app.c base64.c capture.c capture_rows.c channel.c common.c connect.c diff.c
            driver.c driver_query.c editor.c frame.c framing.c half.c heat.c inspect.c json.c
            json_text.c meter.c meter_summary.c models.c monitor.c numbering.c player.c profile.c
            requests.c rpc.c stopwatch.c times.c
            client/client.c client/player.c client/start.c
    USES sl_base sl_xxhash PkgConfig::cjson m)
