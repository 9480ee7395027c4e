sl_unit_test(meter USES sl_protocol)
sl_unit_test(protocol USES sl_protocol)
sl_unit_test(times USES sl_protocol)
